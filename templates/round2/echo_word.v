// One of the 16 words of ECHO's state, with its AES round.
module echo_word (
  input  wire         clk_i,
  input  wire         load_i,
  input  wire         encrypt_i,
  input  wire [127:0] loaded_i,
  input  wire [63:0]  key_i,
  output reg  [127:0] word_o
);
  wire [127:0] encrypted;
  aes_keyless_round u_round (.state_i(word_o), .state_o(encrypted));

  always @(posedge clk_i) begin
    if (load_i) word_o <= loaded_i;
    else if (encrypt_i) word_o <= encrypted ^ {64'd0, key_i};
  end
endmodule
