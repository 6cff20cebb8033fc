# A strategy starts from the settings of the one that it comes `after`, or else from the default's.
# Only `buffer -p` buffers what a flip-flop drives. Without it, a design can be three times too slow.
x-steps:
  - &lean ["&get -n", "&st", "&dch", "&nf -R {relax}", "&put", topo, buffer -p -N 10, topo, upsize, dnsize]
default:
  description: Kogge-Stone adders, and logic rebuilt twice for the least depth
  adder: kogge-stone
  abc: ["&get -n", "&st", "&syn2", "&if -g -K 6", "&synch2", "&if -g -K 6", "&st", "&put", dch, map -G 150]
  sizing: [topo, buffer -p -N 4, topo, upsize, dnsize]
  lean: *lean
balanced:
  description: Two rounds of sum-of-products balancing, and two of mapping
  abc: ["&get -n", "&st", "&sopb", "&st", "&sopb", "&st", "&put", dch, map, strash, dch, map]
plain:
  description: Han-Carlson adders, and the logic mapped much as it is written. Quicker to run, and smaller
  adder: han-carlson
  abc: [dch, map -G 150]
sklansky:
  description: Sklansky adders, which have fewer gates and more fan-out
  after: default
  adder: sklansky
fanout-6:
  description: Shallower buffer trees, with six loads on a gate
  after: default
  sizing: [topo, buffer -p -N 6, topo, upsize, dnsize]
remap:
  description: The mapped netlist is mapped once more
  after: plain
  abc: [dch, map -G 150, strash, dch, map -G 150]
lean:
  description: Brent-Kung adders, and a mapper that recovers much more area
  goal: area
  adder: brent-kung
  abc: ["&get -n", "&st", "&dch", "&nf", "&put"]
  sizing: [topo, buffer -p -N 10, topo, upsize, dnsize]
area:
  description: Ripple-carry adders, and a mapper that looks at area alone
  goal: area
  adder: ripple
  abc: [dc2, dch, amap -m]
  sizing: [topo, buffer -p -N 16, topo, dnsize]
  lean: []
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
