// The CRC-32 of each packet on an AXI-Stream of LANES bytes, as a packet of four bytes.
module crc32 #(parameter LANES = 1) (
    input                    clk,
    input                    rst,
    input      [8*LANES-1:0] s_axis_tdata,
    input      [  LANES-1:0] s_axis_tkeep,
    input                    s_axis_tlast,
    input                    s_axis_tvalid,
    output                   s_axis_tready,
    output reg [       31:0] m_axis_tdata,
    output reg               m_axis_tvalid,
    input                    m_axis_tready
);
  reg [31:0] state, next;
  integer i;

  always @* begin
    next = state;
    for (i = 0; i < 8 * LANES; i = i + 1)
      if (s_axis_tkeep[i/8]) next = (next >> 1) ^ (32'hedb88320 & {32{next[0] ^ s_axis_tdata[i]}});
  end

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;

  always @(posedge clk) begin
    if (m_axis_tready) m_axis_tvalid <= 0;
    if (s_axis_tvalid && s_axis_tready) begin
      state <= s_axis_tlast ? ~32'd0 : next;
      if (s_axis_tlast) begin
        m_axis_tdata  <= ~next;
        m_axis_tvalid <= 1;
      end
    end
    if (rst) begin
      state <= ~32'd0;
      m_axis_tvalid <= 0;
    end
  end
endmodule
