// The designs on which `dse compare` is tested. They have no part in setting the noise.

module fir(input clk, input [7:0] sample, output reg [12:0] filtered);
  reg [7:0] t1;
  reg [7:0] t2;
  reg [7:0] t3;
  always @(posedge clk) t1 <= sample;
  always @(posedge clk) t2 <= t1;
  always @(posedge clk) t3 <= t2;
  always @(posedge clk) filtered <= (((sample + t3) * 13'd3) + ((t1 + t2) * 13'd10));
endmodule

module gcd(input clk, input load, input [11:0] a, input [11:0] b, output reg [11:0] u, output reg done);
  reg [11:0] v;
  wire swap;
  assign swap = (u < v);
  always @(posedge clk) u <= (load ? a : (swap ? v : (u - v)));
  always @(posedge clk) v <= (load ? b : (swap ? u : v));
  always @(posedge clk) done <= (v == 0);
endmodule

module unit(input clk, input [2:0] op, input [11:0] a, input [11:0] b, output reg [11:0] result, output reg zero);
  reg [11:0] value;
  always @* case (op) 3'd0: value = (a + b); 3'd1: value = (a - b); 3'd2: value = (a & b); 3'd3: value = (a | result); 3'd4: value = (a ^ b); 3'd5: value = (result + b); 3'd6: value = a >> b[1:0]; 3'd7: value = (a < b); endcase
  always @(posedge clk) result <= value;
  always @(posedge clk) zero <= (value == 0);
endmodule

module distance(input clk, input clear, input [7:0] a, input [7:0] b, output reg [13:0] total, output reg over);
  wire [7:0] apart;
  assign apart = ((a < b) ? (b - a) : (a - b));
  always @(posedge clk) total <= (clear ? 14'd0 : (total + apart));
  always @(posedge clk) over <= (14'd9000 < total);
endmodule

module feistel(input clk, input load, input [15:0] block, input [15:0] key, output reg [15:0] left, output reg [15:0] right);
  wire [15:0] f;
  assign f = (({left[14:0], left[15]} & {left[7:0], left[15:8]}) ^ {left[13:0], left[15:14]});
  always @(posedge clk) left <= (load ? block : ((right ^ f) ^ key));
  always @(posedge clk) right <= (load ? key : left);
endmodule

module pointers(input clk, input rst, input push, input pop, output reg [8:0] gray, output reg [8:0] level);
  reg [8:0] head;
  reg [8:0] tail;
  wire full;
  wire empty;
  assign full = ((head ^ tail) == 9'h100);
  assign empty = (head == tail);
  always @(posedge clk) head <= (rst ? 9'd0 : ((push & !full) ? (head + 9'd1) : head));
  always @(posedge clk) tail <= (rst ? 9'd0 : ((pop & !empty) ? (tail + 9'd1) : tail));
  always @(posedge clk) gray <= (head ^ {1'b0, head[8:1]});
  always @(posedge clk) level <= (head - tail);
endmodule

module divider(input clk, input load, input [11:0] dividend, input [11:0] divisor, output reg [11:0] quotient, output reg [11:0] rest);
  wire [12:0] trial;
  wire short;
  assign trial = {rest, quotient[11]};
  assign short = (trial < divisor);
  always @(posedge clk) rest <= (load ? 12'd0 : (short ? trial : (trial - divisor)));
  always @(posedge clk) quotient <= (load ? dividend : {quotient[10:0], !short});
endmodule

module square(input clk, input [5:0] re, input [5:0] im, input [11:0] limit, output reg [11:0] mixed, output reg beyond);
  wire [11:0] product;
  assign product = (re * im);
  always @(posedge clk) mixed <= (product ^ limit);
  always @(posedge clk) beyond <= (limit < mixed);
endmodule

module decoder(input clk, input [15:0] address, input [15:0] base, input [15:0] mask, input [1:0] kind, output reg hit, output reg [15:0] offset);
  reg allowed;
  always @* case (kind) 2'd0: allowed = ((address & mask) == base); 2'd1: allowed = (base < address); 2'd2: allowed = ((address & mask) == 0); 2'd3: allowed = hit; endcase
  always @(posedge clk) hit <= allowed;
  always @(posedge clk) offset <= (allowed ? (address & ~mask) : (offset | base));
endmodule

module cordic(input clk, input load, input [1:0] step, input [9:0] start, output reg [9:0] x, output reg [9:0] y);
  wire [9:0] dx;
  wire [9:0] dy;
  assign dx = y >> step;
  assign dy = x >> step;
  always @(posedge clk) x <= (load ? start : (y[9] ? (x - dx) : (x + dx)));
  always @(posedge clk) y <= (load ? ~start : (y[9] ? (y + dy) : (y - dy)));
endmodule
