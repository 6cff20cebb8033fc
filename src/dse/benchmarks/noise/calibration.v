// The designs that set each flow's noise. Every declaration and every statement is one line, in any order.

module mac(input clk, input rst, input [5:0] a, input [5:0] b, output reg [15:0] total);
  wire [11:0] product;
  assign product = (a * b);
  always @(posedge clk) total <= (rst ? 16'd0 : (total + product));
endmodule

module timer(input clk, input rst, input [15:0] period, input [15:0] duty, output reg pulse, output reg wrap);
  reg [15:0] count;
  wire last;
  assign last = (count == period);
  always @(posedge clk) count <= ((rst | last) ? 16'd0 : (count + 16'd1));
  always @(posedge clk) pulse <= (count < duty);
  always @(posedge clk) wrap <= last;
endmodule

module quarter(input clk, input load, input [15:0] key, output reg [15:0] x, output reg [15:0] y);
  wire [15:0] sum;
  wire [15:0] mixed;
  assign sum = (x + y);
  assign mixed = (sum ^ {y[10:0], y[15:11]});
  always @(posedge clk) x <= (load ? key : (mixed + key));
  always @(posedge clk) y <= (load ? 16'd1 : (mixed ^ x));
endmodule

module sorter(input clk, input [7:0] a, input [7:0] b, input [7:0] c, output reg [7:0] least, output reg [7:0] most);
  wire [7:0] low;
  wire [7:0] high;
  assign low = ((a < b) ? a : b);
  assign high = ((a < b) ? b : a);
  always @(posedge clk) least <= ((c < low) ? c : low);
  always @(posedge clk) most <= ((high < c) ? c : high);
endmodule

module shifter(input clk, input [1:0] mode, input [3:0] amount, input [15:0] word, output reg [15:0] moved, output reg zero);
  reg [15:0] next;
  always @* case (mode) 2'd0: next = word << amount; 2'd1: next = word >> amount; 2'd2: next = (word ^ moved); 2'd3: next = (word & moved); endcase
  always @(posedge clk) moved <= next;
  always @(posedge clk) zero <= (next == 0);
endmodule

module arbiter(input clk, input rst, input [15:0] request, output reg [15:0] grant);
  wire [15:0] later;
  wire [15:0] chosen;
  assign later = (request & ~(grant | (grant - 16'd1)));
  assign chosen = ((later == 0) ? request : later);
  always @(posedge clk) grant <= (rst ? 16'd1 : (chosen & -chosen));
endmodule

module scrambler(input clk, input rst, input [23:0] data, output reg [23:0] state);
  wire [23:0] first;
  wire [23:0] second;
  assign first = ((state ^ data) ^ ({state[4:0], state[23:5]} ^ {state[12:0], state[23:13]}));
  assign second = (first ^ (~{first[0], first[23:1]} & {first[1:0], first[23:2]}));
  always @(posedge clk) state <= (rst ? 24'd1 : (second ^ {second[6:0], second[23:7]}));
endmodule

module modadd(input clk, input subtract, input [11:0] a, input [11:0] b, output reg [11:0] residue);
  wire [12:0] other;
  wire [12:0] sum;
  assign other = (subtract ? (13'd3329 - b) : {1'b0, b});
  assign sum = (a + other);
  always @(posedge clk) residue <= ((sum < 13'd3329) ? sum : (sum - 13'd3329));
endmodule

module serial(input clk, input rst, input start, input [7:0] data, input [9:0] divisor, output reg line, output reg [1:0] phase);
  reg [9:0] ticks;
  reg [7:0] held;
  reg [2:0] sent;
  reg [1:0] after;
  wire tick;
  assign tick = (ticks == 0);
  always @* case (phase) 2'd0: after = {1'b0, start}; 2'd1: after = 2'd2; 2'd2: after = ((sent == 3'd7) ? 2'd3 : 2'd2); 2'd3: after = 2'd0; endcase
  always @(posedge clk) ticks <= ((rst | tick) ? divisor : (ticks - 10'd1));
  always @(posedge clk) phase <= (rst ? 2'd0 : (tick ? after : phase));
  always @(posedge clk) held <= ((phase == 0) ? data : (tick ? {1'b1, held[7:1]} : held));
  always @(posedge clk) sent <= ((phase == 2'd2) ? (sent + tick) : 3'd0);
  always @(posedge clk) line <= ((phase == 2'd2) ? held[0] : (phase[0] == phase[1]));
endmodule

module crossbar(input clk, input [3:0] route, input [11:0] p, input [11:0] q, input [11:0] r, input [11:0] s, output reg [11:0] merged, output reg same);
  reg [11:0] left;
  reg [11:0] right;
  always @* case (route[1:0]) 2'd0: left = p; 2'd1: left = q; 2'd2: left = r; 2'd3: left = s; endcase
  always @* case (route[3:2]) 2'd0: right = q; 2'd1: right = s; 2'd2: right = merged; 2'd3: right = p; endcase
  always @(posedge clk) merged <= (left + right);
  always @(posedge clk) same <= (left == right);
endmodule
