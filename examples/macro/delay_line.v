// Gives each byte plus one, 17 cycles later.
module delay_line (
    input        clk,
    input        rst,
    input  [7:0] d,
    output [7:0] q
);
  reg  [3:0] address;
  wire [7:0] stored;

  always @(posedge clk) address <= rst ? 4'd0 : address + 4'd1;

  ram16x8 ram (
      .clk(clk),
      .write(1'b1),
      .address(address),
      .data_in(d),
      .data_out(stored)
  );
  assign q = stored + 8'd1;
endmodule
