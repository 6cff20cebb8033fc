# What a strategy may say. Nothing here runs a program, and nothing reads or writes a file without one of the options
# below. The names are those of Yosys 0.70 with its ABC, and of nextpnr 0.11.
yosys_passes: >-
  abc abc9 abc_new aigmap alumacc arith_tree async2sync attrmap attrmvcp autoname bmuxmap booth bufnorm bwmuxmap cd
  check chformal chtype clean clean_zerowidth clkbufmap clockgate connect constmap copy delete deminout demuxmap design
  dffinit dfflegalize dffunmap echo extract extract_counter extract_fa extract_reduce extractinv flatten freduce fsm
  fsm_detect fsm_expand fsm_extract fsm_info fsm_map fsm_opt fsm_recode hierarchy hilomap ice40_dsp ice40_opt
  ice40_wrapcarry insbuf keep_hierarchy lattice_gsr log ls ltp lut2bmux lut2mux maccmap mcm memory memory_bmux2rom
  memory_bram memory_collect memory_dff memory_libmap memory_map memory_memx memory_narrow memory_nordff memory_share
  memory_unpack muxcover muxpack onehot opt opt_balance_tree opt_clean opt_demorgan opt_dff opt_expr opt_ffinv opt_hier
  opt_lut opt_lut_ins opt_mem opt_mem_feedback opt_mem_priority opt_mem_widen opt_merge opt_muxtree opt_reduce opt_share
  paramap peepopt pmux2shiftx pmuxtree prep proc proc_arst proc_clean proc_dff proc_dlatch proc_init proc_memwr proc_mux
  proc_prune proc_rmdead proc_rom rename rmports scatter scc scratchpad select setattr setparam setundef share shregmap
  simplemap sort splice splitcells splitnets stat submod synth synth_ecp5 synth_ice40 synth_lattice synth_xilinx techmap
  torder tribuf uniquify wreduce xilinx_dffopt xilinx_dsp xilinx_srl zinit
# These may name only a file that comes with Yosys, such as +/choices/sklansky.v. So may `-map` of techmap and extract.
yosys_file_options: -extra-map -lib -rules -bram -box -liberty -genlib -constr
yosys_refused_options: >-
  -exe -liberty_args -nocleanup -showtmp -libdir -I -read -write -mine -dump -export -encfile -fm_set_fsm_file -json
  -edif -blif
abc_commands: >-
  addbuffs amap b balance bdd bidec buffer cleanup clp collapse csweep dc2 dch dchoice dfraig dnsize dretime drf drw
  drwsat dsd eliminate emap extract fraig fraig_clean fraig_restore fraig_store fraig_sweep fraig_trust fretime fx fxch
  aig if ifraig iresyn irw irws istrash lcorr logic lutmin lutpack map maxsize mfs mfs2 mfs3 minsize multi muxes
  orchestrate permute phase_map print_fanio print_gates print_level print_stats ps refactor renode resub retime rewire
  rewrite scleanup scorr sop speedup ssweep st stime strash sweep topo unbuffer unmap unpermute upsize zeropo backup
  restore &b &blut &compress3rs &dc2 &dch &deepsyn &dfs &dsd &dsdb &flow &flow2 &flow3 &fraig &fx &get &if &jf &kf
  &lcorr &lf &load &load2 &loadaig &mf &mfs &mfsd &nf &of &ps &put &randsyn &reshape &resub &resyn3 &resyn3rs &retime
  &rewire &rrr &satlut &save &save2 &saveaig &scl &scorr &shrink &sopb &speedup &st &sweep &syn2 &syn3 &syn4 &synch2
  &transduction &transtoch &ttopt &unmap
nextpnr_flags: >-
  -v --verbose -q --quiet --debug --debug-placer --debug-router -f --force --ignore-loops --ignore-rel-clk --no-tmdriv
  --no-print-critical-path-source --placer-heap-no-ctrl-set --tmg-ripup --router2-tmg-ripup --router2-alt-weights
  --detailed-timing-report --lpf-allow-unconstrained --no-promote-globals --out-of-context --disable-router-lutperm
  --allow-fabric-eclk --promote-logic --no-promote-ce --opt-timing --parallel-refine
# These take a value.
nextpnr_options: >-
  --threads --placer --router --cstrweight --starttemp --freq --placer-heap-alpha --placer-heap-beta
  --placer-heap-critexp --placer-heap-timingweight --placer-heap-cell-placement-timeout --slack_redist_iter
