# A strategy starts from the settings of the one that it comes `after`, or else from the default's.
# Only `buffer -p` buffers what a flip-flop drives. Without it, a design can be three times too slow.
x-steps:
  - &tight [topo, buffer -p -N 4, topo, upsize, dnsize]
default:
  description: Kogge-Stone adders, and logic rebuilt twice for the least depth, then mapped with area recovery
  adder: kogge-stone
  adder_cells: relaxed
  cell_delays: true
  abc: ["&get -n", "&st", "&syn2", "&if -g -K 6", "&synch2", "&if -g -K 6", "&st", "&dch", "&nf -R 16 -p -C 32 -F 10 -A 6", "&put"]
  sizing: [topo, buffer -p -N 10, topo, upsize, dnsize]
  lean: ["&get -n", "&st", "&dch", "&nf -R {relax} -F 8 -A 4", "&put", topo, buffer -p -N 10, topo, upsize, dnsize]
lean:
  description: Brent-Kung adders, and a mapper that recovers much more area
  goal: area
  adder: brent-kung
  cell_delays: false
  abc: ["&get -n", "&st", "&dch", "&nf -R 0 -F 8 -A 4", "&put"]
lean-cells:
  description: The same with the library's full and half adders
  goal: area
  after: lean
  adder_cells: always
lean-sklansky:
  description: The library's full and half adders, and Sklansky adders for whole words
  goal: area
  after: lean-cells
  adder: sklansky
lean-booth:
  description: Booth encoding for each multiplication that is left to the tool, with those adders
  goal: area
  after: lean-sklansky
  synth: -booth
fastest:
  description: The same logic, all mapped for speed, whatever its area
  cell_delays: false
  abc: ["&get -n", "&st", "&syn2", "&if -g -K 6", "&synch2", "&if -g -K 6", "&st", "&put", dch, map -G 150]
  sizing: *tight
balanced:
  description: Two rounds of sum-of-products balancing, and two of mapping
  cell_delays: false
  abc: ["&get -n", "&st", "&sopb", "&st", "&sopb", "&st", "&put", dch, map, strash, dch, map]
  sizing: *tight
plain:
  description: Han-Carlson adders, and the logic mapped much as it is written. Quicker to run
  adder: han-carlson
  cell_delays: false
  abc: [dch, map -G 150]
  sizing: *tight
sklansky:
  description: Sklansky adders, which have fewer gates and more fan-out
  after: fastest
  adder: sklansky
booth:
  description: Booth encoding for each multiplication that is left to the tool
  after: fastest
  synth: -booth
fanout-6:
  description: Shallower buffer trees, with six loads on a gate
  after: fastest
  sizing: [topo, buffer -p -N 6, topo, upsize, dnsize]
remap:
  description: The mapped netlist is mapped once more
  after: plain
  abc: [dch, map -G 150, strash, dch, map -G 150]
for-clock:
  description: What a fixed clock tries first. It is `lean`
  goal: area
  after: lean
area:
  description: Ripple-carry adders of the library's adder cells, and a mapper that looks at area alone
  goal: area
  adder: ripple
  adder_cells: always
  cell_delays: false
  abc: [dc2, dch, amap -m -F 20]
  sizing: [topo, buffer -p -N 16, topo, dnsize]
  lean: []
area-booth:
  description: The same with Booth encoding, and with the logic left nearer to how it is written
  goal: area
  after: area
  synth: -booth
  abc: [dch, amap -m -x -F 20]
area-gates:
  description: As `area`, without adder cells, around which inverters can cost more than they save
  goal: area
  after: area
  adder_cells: never
retime:
  description: Registers move through the logic to even out the stages
  changes_architecture: true
  retime: true
clock-gating:
  description: A clock gate takes the place of each enable that eight or more flip-flops share
  changes_architecture: true
  clock_gates: 8
recode-fsms:
  description: Synthesis chooses the encoding of each state machine, which is often one-hot
  changes_architecture: true
  recode_fsms: true
