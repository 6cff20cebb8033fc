// The behavioural model of the macro. Simulation and FPGAs use it, and an ASIC has the macro in its place.
module ram16x8 (
    input            clk,
    input            write,
    input      [3:0] address,
    input      [7:0] data_in,
    output reg [7:0] data_out
);
  reg [7:0] words[0:15];

  always @(posedge clk) begin
    data_out <= words[address];
    if (write) words[address] <= data_in;
  end
endmodule
