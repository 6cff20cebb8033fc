module sum #(parameter WIDTH = 4) (input clk, input rst, input [WIDTH-1:0] d, output reg [WIDTH-1:0] q);
  always @(posedge clk) q <= rst ? 0 : q + d;
endmodule
