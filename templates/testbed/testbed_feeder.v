// Between the two FIFOs and a hash core: begins a message, loads a packet's words, and fetches the digest.
// A FIFO's first byte is its least significant, as on AXI. A core's is its most significant.
module testbed_feeder #(
  parameter CORE_BITS = 64,    // 8, 16, 32 or 64
  parameter DIGEST_WORDS = 4   // of CORE_BITS each
) (
  input  wire                 clk_i,
  input  wire                 rst_i,

  input  wire                 in_empty_i,
  input  wire [63:0]          in_data_i,
  input  wire [7:0]           in_keep_i,
  input  wire                 in_last_i,
  output wire                 in_read_o,

  output wire                 init_o,
  output wire                 load_o,
  output wire                 fetch_o,
  output wire [CORE_BITS-1:0] data_o,
  input  wire                 ack_i,
  input  wire [CORE_BITS-1:0] data_i,

  input  wire                 out_full_i,
  output wire [63:0]          out_data_o,
  output wire                 out_write_o
);
  localparam BYTES = CORE_BITS / 8, LANES = 64 / CORE_BITS;
  localparam COUNT_BITS = $clog2(DIGEST_WORDS + 1);
  localparam [COUNT_BITS-1:0] LAST_WORD = DIGEST_WORDS - 1;
  localparam [LANES-1:0] FIRST_LANE = 1;
  localparam [1:0] INIT = 2'd0, LOAD = 2'd1, FETCH = 2'd2;

  function automatic [CORE_BITS-1:0] reversed(input [CORE_BITS-1:0] word);
    integer n;
    for (n = 0; n < BYTES; n = n + 1) reversed[8*n +: 8] = word[CORE_BITS - 8 - 8*n +: 8];
  endfunction

  reg [1:0]            state_q;
  reg [LANES-1:0]      lane_q;     // one-hot: the core's word within a FIFO's
  reg [COUNT_BITS-1:0] fetched_q;
  reg [63:0]           gathered_q;

  reg [CORE_BITS-1:0] offered;
  reg [63:0]          gathered;
  reg                 kept, more_kept, passed;
  integer lane;
  always @* begin
    {offered, kept, more_kept, passed} = 0;
    gathered = gathered_q;
    for (lane = 0; lane < LANES; lane = lane + 1) begin
      more_kept = more_kept || (passed && in_keep_i[BYTES*lane]);
      if (lane_q[lane] || LANES == 1) begin
        offered = in_data_i[CORE_BITS*lane +: CORE_BITS];
        kept    = in_keep_i[BYTES*lane];
        passed  = 1'b1;
        gathered[CORE_BITS*lane +: CORE_BITS] = reversed(data_i);
      end
    end
  end

  wire has_word   = state_q == LOAD && !in_empty_i;
  wire lane_done  = has_word && (ack_i || !kept);
  wire fetched    = fetch_o && ack_i;
  wire digest_end = fetched && fetched_q == LAST_WORD;

  assign init_o      = state_q == INIT;
  assign load_o      = has_word && kept;
  assign data_o      = load_o ? reversed(offered) : {CORE_BITS{1'b0}};
  assign in_read_o   = lane_done && !more_kept;
  assign fetch_o     = state_q == FETCH && !out_full_i;
  assign out_data_o  = gathered;
  assign out_write_o = digest_end || (fetched && lane_q[LANES-1]);

  always @(posedge clk_i) begin
    if (rst_i || digest_end) state_q <= INIT;
    else if (init_o) state_q <= LOAD;
    else if (in_read_o && in_last_i) state_q <= FETCH;

    if (init_o || in_read_o || out_write_o) lane_q <= FIRST_LANE;
    else if (lane_done || fetched) lane_q <= lane_q << 1;

    if (init_o) fetched_q <= 0;
    else if (fetched) fetched_q <= fetched_q + 1'b1;

    if (init_o || out_write_o) gathered_q <= 64'd0;
    else if (fetched) gathered_q <= gathered;
  end
endmodule
