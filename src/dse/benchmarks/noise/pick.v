// A 24 x 24 multiplier that takes DIGIT bits of b in each cycle after `start`.
module serial_multiplier #(parameter DIGIT = 1) (
  input clk, input start, input [23:0] a, input [23:0] b, output reg [47:0] product
);
  reg [23:0] held;
  wire [23+DIGIT:0] sum = product[47:24] + held * product[DIGIT-1:0];
  always @(posedge clk) begin
    if (start) held <= a;
    product <= start ? {24'd0, b} : {sum, product[23:DIGIT]};
  end
endmodule
