// Domain-oriented masking: a product across the domains gets a fresh mask, and then a register.
module dom (input clk, input a0, a1, b0, b1, r, output c0, c1);
  reg inner0, inner1, across0, across1;
  always @(posedge clk) {inner0, inner1, across0, across1} <= {a0 & b0, a1 & b1, a0 & b1 ^ r, a1 & b0 ^ r};
  assign {c0, c1} = {inner0 ^ across0, inner1 ^ across1};
endmodule

// The same without its registers. Every settled net is independent of the secrets, but the glitches are not.
module bare (input clk, input [3:0] a0, a1, b0, b1, r, output reg [3:0] c0, c1);
  always @(posedge clk) {c0, c1} <= {a0 & b0 ^ (a0 & b1 ^ r), a1 & b1 ^ (a1 & b0 ^ r)};
endmodule

module plain (input clk, input [1:0] a, b, output reg [1:0] c);
  always @(posedge clk) c <= a & b;
endmodule

module joiner (input clk, input x0, x1, output reg secret);
  always @(posedge clk) secret <= x0 ^ x1;
endmodule

// Joins the shares 40 cycles after they came in.
module late (input clk, input a0, a1, output c);
  reg [39:0] p0, p1;
  always @(posedge clk) {p0, p1} <= {p0[38:0], a0, p1[38:0], a1};
  joiner last (clk, p0[39], p1[39], c);
endmodule

// Joins the shares in one cycle of 128, long after every register has switched.
module counted (input clk, rst, input a0, a1, output reg c0, c1);
  reg [6:0] count;
  always @(posedge clk) {count, c0, c1} <= {rst ? 7'd0 : count + 7'd1, a0 ^ a1 & count == 120, a1};
endmodule

// Joins the shares, but only after a password that no guess finds.
module locked (input clk, input [23:0] password, input a0, a1, output reg c, d0, d1);
  reg x0, x1;
  always @(posedge clk) begin
    {d0, d1, c} <= {a0, a1, x0 ^ x1};
    if (password == 24'hc0ffee) {x0, x1} <= {a0, a1};
  end
endmodule

// Joins the shares on the falling edge, or keeps them apart.
module falling #(parameter LEAK = 0) (input clk, input a0, a1, output reg c0, c1);
  reg x0, x1;
  always @(posedge clk) {x0, x1} <= {a0, a1};
  always @(negedge clk) {c0, c1} <= {LEAK ? x0 ^ x1 : x0, x1};
endmodule

// Gives its operand back after 13 cycles: in the clear, or still in shares.
module rounds #(parameter LEAK = 0) (input clk, rst, start, input [1:0] a0, a1, output reg [1:0] c0, c1, output reg done);
  reg [1:0] s0, s1;
  reg [3:0] round;
  always @(posedge clk) begin
    done <= 0;
    if (rst) round <= 0;
    else if (start) {s0, s1, round} <= {a0, a1, 4'd1};
    else if (round == 13) {c0, c1, done, round} <= {LEAK ? {s0 ^ s1, 2'b0} : {s0, s1}, 1'b1, 4'd0};
    else if (round) {s0, s1, round} <= {s0[0], s0[1], s1[0], s1[1], round + 4'd1};
  end
endmodule

// The XOR of up to three bytes as a hash of NIST's LWC API. It reads and writes headers in the left share.
module lwc #(parameter LEAK = 0) (
  input clk, rst, input [15:0] pdi_data, input pdi_valid, output pdi_ready,
  output reg [15:0] do_data, output do_valid, do_last, input do_ready
);
  localparam INSTRUCTION = 0, LENGTH = 4, DATA = 5, HEADER = 6, DIGEST = 10, STATUS = 11;
  reg [3:0] state;
  reg [1:0] left;
  reg [15:0] sum;
  assign {pdi_ready, do_valid, do_last} = {state < HEADER, state >= HEADER, state == STATUS};
  always @* case (state)
    HEADER: do_data = 16'h9300;
    HEADER + 3: do_data = 16'h0100;
    DIGEST: do_data = sum;
    STATUS: do_data = 16'he000;
    default: do_data = 0;
  endcase
  always @(posedge clk)
    if (rst) state <= INSTRUCTION;
    else if (pdi_ready ? pdi_valid : do_ready) begin
      if (state == LENGTH) {left, sum} <= {pdi_data[9:8], 16'b0};
      if (state == DATA) {left, sum} <= {left - 2'd1, sum ^ (LEAK ? pdi_data[15:8] ^ pdi_data[7:0] : pdi_data)};
      if (state == STATUS) state <= INSTRUCTION;
      else if (state == INSTRUCTION ? pdi_data[15:12] == 8 : state != DATA || left == 1) state <= state + 1;
    end
endmodule
