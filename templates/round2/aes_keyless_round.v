// SubBytes, ShiftRows and MixColumns of AES. Byte 0 is the least significant; byte 4c + r is in column c and row r.
module aes_keyless_round (
  input  wire [127:0] state_i,
  output wire [127:0] state_o
);
  function automatic [7:0] times2(input [7:0] x);
    times2 = {x[6:0], 1'b0} ^ ({8{x[7]}} & 8'h1b);
  endfunction

  function automatic [31:0] mix_column(input [7:0] a, input [7:0] b, input [7:0] c, input [7:0] d);
    mix_column = {times2(d ^ a) ^ a ^ (b ^ c), times2(c ^ d) ^ d ^ (a ^ b), times2(b ^ c) ^ c ^ (d ^ a), times2(a ^ b) ^ b ^ (c ^ d)};
  endfunction

  genvar column;
  generate
    for (column = 0; column < 4; column = column + 1) begin : gen_column
      wire [7:0] a, b, c, d;
      aes_sbox u_row0 (.x_i(state_i[32*column +: 8]), .y_o(a));
      aes_sbox u_row1 (.x_i(state_i[32*((column + 1) % 4) + 8 +: 8]), .y_o(b));
      aes_sbox u_row2 (.x_i(state_i[32*((column + 2) % 4) + 16 +: 8]), .y_o(c));
      aes_sbox u_row3 (.x_i(state_i[32*((column + 3) % 4) + 24 +: 8]), .y_o(d));
      assign state_o[32*column +: 32] = mix_column(a, b, c, d);
    end
  endgenerate
endmodule
