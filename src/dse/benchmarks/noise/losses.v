// Circuits whose longest path grows with N. Two sizes of one circuit make a pair with a real loss of speed.

module rounds #(parameter N = 8) (input clk, input [4:0] key, output reg [4:0] state);
  reg [4:0] x;
  integer i;
  always @* begin
    x = state;
    for (i = 0; i < N; i = i + 1) x = {x[2:0], x[4:3]} ^ (~{x[0], x[4:1]} & {x[1:0], x[4:2]}) ^ key;
  end
  always @(posedge clk) state <= x;
endmodule

module sums #(parameter N = 8) (input clk, input [3:0] key, output reg [3:0] state);
  reg [3:0] x;
  integer i;
  always @* begin
    x = state;
    for (i = 0; i < N; i = i + 1) x = {x[0], x[3:1]} + key;
  end
  always @(posedge clk) state <= x;
endmodule

module clamp #(parameter N = 8) (input clk, input [4*N-1:0] step, output reg [4*N-1:0] total);
  wire [4*N-1:0] sum = total + step;
  always @(posedge clk) total <= sum < ~step ? sum : step;
endmodule
