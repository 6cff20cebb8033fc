// Sends the output FIFO's words as AXI-Stream packets of length_i words. A packet begins delay_i + 1 cycles after its
// first word is ready, and keeps the length that was set then.
module testbed_sender (
  input  wire        clk_i,
  input  wire        rst_i,
  input  wire [15:0] length_i,
  input  wire [15:0] delay_i,
  input  wire        empty_i,
  output wire        read_o,
  input  wire        tready_i,
  output wire        tvalid_o,
  output wire        tlast_o
);
  reg        sending_q;
  reg [15:0] waited_q, left_q;

  assign tvalid_o = sending_q && !empty_i;
  assign tlast_o  = left_q == 16'd1;
  assign read_o   = tvalid_o && tready_i;

  always @(posedge clk_i) begin
    if (rst_i) sending_q <= 1'b0;
    else if (sending_q) sending_q <= !(read_o && tlast_o);
    else sending_q <= !empty_i && waited_q >= delay_i;

    waited_q <= rst_i || sending_q || empty_i ? 16'd0 : waited_q + 16'd1;

    if (!sending_q) left_q <= length_i;
    else if (read_o) left_q <= left_q - 16'd1;
  end
endmodule
