// A first-word fall-through FIFO between two clocks, with Gray-coded pointers. Both resets must be held together.
module testbed_fifo #(
  parameter WIDTH = 64,
  parameter ADDRESS_BITS = 4  // 2 or more
) (
  input  wire             write_clk_i,
  input  wire             write_rst_i,
  input  wire             write_i,
  input  wire [WIDTH-1:0] data_i,
  output wire             full_o,

  input  wire             read_clk_i,
  input  wire             read_rst_i,
  input  wire             read_i,
  output wire [WIDTH-1:0] data_o,
  output wire             empty_o
);
  localparam TOP = ADDRESS_BITS;

  reg [WIDTH-1:0] words [0:2**ADDRESS_BITS-1];
  reg [TOP:0] written_q, written_gray_q, read_q, read_gray_q;
  (* ASYNC_REG = "TRUE" *) reg [TOP:0] written_crossing_q, written_seen_q, read_crossing_q, read_seen_q;

  wire writing = write_i && !full_o;
  wire reading = read_i && !empty_o;
  wire [TOP:0] written_d = written_q + {{TOP{1'b0}}, writing};
  wire [TOP:0] read_d    = read_q + {{TOP{1'b0}}, reading};

  always @(posedge write_clk_i) begin
    if (writing) words[written_q[TOP-1:0]] <= data_i;
    if (write_rst_i) begin
      {written_q, written_gray_q, read_crossing_q, read_seen_q} <= 0;
    end else begin
      written_q       <= written_d;
      written_gray_q  <= written_d ^ (written_d >> 1);
      read_crossing_q <= read_gray_q;
      read_seen_q     <= read_crossing_q;
    end
  end

  always @(posedge read_clk_i) begin
    if (read_rst_i) begin
      {read_q, read_gray_q, written_crossing_q, written_seen_q} <= 0;
    end else begin
      read_q             <= read_d;
      read_gray_q        <= read_d ^ (read_d >> 1);
      written_crossing_q <= written_gray_q;
      written_seen_q     <= written_crossing_q;
    end
  end

  assign full_o  = written_gray_q == {~read_seen_q[TOP:TOP-1], read_seen_q[TOP-2:0]};
  assign empty_o = read_gray_q == written_seen_q;
  assign data_o  = words[read_q[TOP-1:0]];
endmodule
