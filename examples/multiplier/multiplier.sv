// An unsigned shift-and-add multiplier that takes DIGIT bits of b in each cycle, lowest first.
// The low half of the product shifts into the register that b leaves. The product is valid while done_o is high.
module multiplier #(
    parameter int WIDTH      = 12,
    parameter int DIGIT      = 2,  // divides WIDTH
    parameter int BLOCK      = 4,  // bits in a block of each carry-select adder
    parameter bit RESOLVE    = 0,  // add up a times the digit, where it could stay two words
    parameter bit PIPELINE   = 0,  // register a times the digit, at the cost of a cycle
    parameter bit CARRY_SAVE = 0,  // accumulate in two words, and add them only at the output
    parameter bit ONE_HOT    = 0   // count cycles in a shift register
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               start_i,
    input  logic [  WIDTH-1:0] a_i,
    input  logic [  WIDTH-1:0] b_i,
    output logic [2*WIDTH-1:0] product_o,
    output logic               done_o
);
  localparam int COLUMNS = WIDTH + DIGIT;
  localparam int STEPS = WIDTH / DIGIT + int'(PIPELINE);

  typedef logic [COLUMNS-1:0] word_t;

  function automatic word_t carries(word_t x, word_t y, word_t z);
    carries = (x & y | x & z | y & z) << 1;
  endfunction

  // Each block works out its carries for both values of its carry in, which then selects between them.
  function automatic word_t add(word_t x, word_t y, logic carry_in);
    logic into_block, if_zero, if_one, carry;
    carry = carry_in;
    for (int column = 0; column < COLUMNS; column++) begin
      if (column % BLOCK == 0) {into_block, if_zero, if_one} = {carry, 2'b01};
      add[column] = x[column] ^ y[column] ^ carry;
      if_zero = x[column] & y[column] | (x[column] | y[column]) & if_zero;
      if_one = x[column] & y[column] | (x[column] | y[column]) & if_one;
      carry = if_zero | if_one & into_block;
    end
  endfunction

  // a times the digit, as the sum of two words.
  logic [WIDTH-1:0] a_q, b_q;
  word_t row, left_d, right_d, left, right;

  always_comb begin
    left_d  = b_q[0] ? word_t'(a_q) : '0;
    right_d = '0;
    row     = '0;
    for (int place = 1; place < DIGIT; place++) begin
      row = b_q[place] ? word_t'(a_q) << place : '0;
      if (place == 1) right_d = row;
      else {left_d, right_d} = {left_d ^ right_d ^ row, carries(left_d, right_d, row)};
    end
    if (RESOLVE) {left_d, right_d} = {add(left_d, right_d, 1'b0), word_t'(0)};
  end

  if (PIPELINE) begin : gen_pipeline
    always_ff @(posedge clk_i) {left, right} <= start_i ? '0 : {left_d, right_d};
  end else begin : gen_direct
    assign {left, right} = {left_d, right_d};
  end

  // The accumulator, which retires one digit of the product in each cycle.
  logic [WIDTH-1:0] sum_q, high;
  logic [DIGIT-1:0] retired;
  word_t sum, carry;

  assign sum   = left ^ right ^ word_t'(sum_q);
  assign carry = carries(left, right, word_t'(sum_q));

  if (CARRY_SAVE) begin : gen_carry_save
    logic [WIDTH-1:0] carry_q;
    logic spill_d, spill_q;  // the carry out of the retired digit
    word_t sum_d, carry_d;

    assign sum_d = sum ^ carry ^ word_t'(carry_q);
    assign carry_d = carries(sum, carry, word_t'(carry_q));
    assign {spill_d, retired} = {1'b0, sum_d[DIGIT-1:0]} + {1'b0, carry_d[DIGIT-1:0]} + {{DIGIT{1'b0}}, spill_q};
    assign high = WIDTH'(add(word_t'(sum_q), word_t'(carry_q), spill_q));

    always_ff @(posedge clk_i) begin
      sum_q   <= start_i ? '0 : sum_d[COLUMNS-1:DIGIT];
      carry_q <= start_i ? '0 : carry_d[COLUMNS-1:DIGIT];
      spill_q <= start_i ? '0 : spill_d;
    end
  end else begin : gen_carry_propagate
    logic [WIDTH-1:0] sum_d;

    assign {sum_d, retired} = add(sum, carry, 1'b0);
    assign high = sum_q;

    always_ff @(posedge clk_i) sum_q <= start_i ? '0 : sum_d;
  end

  always_ff @(posedge clk_i) begin
    if (start_i) a_q <= a_i;
    b_q <= start_i ? b_i : {retired, b_q[WIDTH-1:DIGIT]};
  end

  assign product_o = {high, b_q};

  if (ONE_HOT) begin : gen_one_hot
    logic [STEPS:0] step_q;

    always_ff @(posedge clk_i) step_q <= rst_ni ? {step_q[STEPS-1:0], start_i} : '0;
    assign done_o = step_q[STEPS];
  end else begin : gen_binary
    localparam int BITS = $clog2(STEPS + 2);
    logic [BITS-1:0] left_q;

    always_ff @(posedge clk_i) begin
      if (!rst_ni) left_q <= '0;
      else if (start_i) left_q <= BITS'(STEPS + 1);
      else if (left_q != '0) left_q <= left_q - 1'b1;
    end
    assign done_o = left_q == BITS'(1);
  end
endmodule
