// The AXI-Lite registers: TRANSFER_LENGTH at 0x0 and START_DELAY at 0x4, of 16 bits each.
module testbed_registers #(
  parameter [15:0] FIRST_LENGTH = 4
) (
  input  wire        clk_i,
  input  wire        rst_i,

  input  wire [3:0]  awaddr_i,
  input  wire        awvalid_i,
  input  wire [15:0] wdata_i,
  input  wire [1:0]  wstrb_i,
  input  wire        wvalid_i,
  output reg         wready_o,  // of both the address and the data
  output reg         bvalid_o,
  input  wire        bready_i,

  input  wire [3:0]  araddr_i,
  input  wire        arvalid_i,
  output wire        arready_o,
  output reg  [15:0] rdata_o,
  output reg         rvalid_o,
  input  wire        rready_i,

  output reg  [15:0] length_o,
  output reg  [15:0] delay_o
);
  localparam [1:0] TRANSFER_LENGTH = 2'd0, START_DELAY = 2'd1;

  wire [15:0] mask = {{8{wstrb_i[1]}}, {8{wstrb_i[0]}}};
  wire unused_byte_addresses = ^{awaddr_i[1:0], araddr_i[1:0]};
  assign arready_o = !rvalid_o;

  always @(posedge clk_i) begin
    if (rst_i) begin
      {wready_o, bvalid_o, rvalid_o} <= 3'b000;
      {length_o, delay_o, rdata_o}   <= {FIRST_LENGTH, 16'd0, 16'd0};
    end else begin
      wready_o <= awvalid_i && wvalid_i && !wready_o && !bvalid_o;
      bvalid_o <= wready_o || (bvalid_o && !bready_i);
      if (wready_o && awaddr_i[3:2] == TRANSFER_LENGTH) length_o <= (length_o & ~mask) | (wdata_i & mask);
      if (wready_o && awaddr_i[3:2] == START_DELAY) delay_o <= (delay_o & ~mask) | (wdata_i & mask);

      rvalid_o <= rvalid_o ? !rready_i : arvalid_i;
      if (arvalid_i && arready_o)
        rdata_o <= araddr_i[3:2] == TRANSFER_LENGTH ? length_o : araddr_i[3:2] == START_DELAY ? delay_o : 16'd0;
    end
  end
endmodule
