# Stands in for `vivado` in a real tclsh. Each command checks its options, their values and its place in the flow.
# It reads from the environment:
#   STAND_IN_CALLS    a file to which every command is added
#   STAND_IN_REPORTS  a folder of reports to replay; any other report is made up, with a path of 4 ns
#   STAND_IN_FAULT    `licence`, `full`, a message to fail with, or the name of a command that ends Vivado without a word

proc fail {message} { puts "ERROR: $message"; exit 1 }
proc setting {name} { expr {[info exists ::env(STAND_IN_$name)] ? $::env(STAND_IN_$name) : ""} }
proc slurp {name} { set file [open $name]; set text [read $file]; close $file; return $text }
proc spill {name text {mode w}} { set file [open $name $mode]; puts $file $text; close $file }

set done {}
set delay 4.0
set cycles 1
set parts {xcvu095-ffva2104-2-e xc7vx485tffg1761-3 xc7z020clg484-1 xc7s50fgga484-2}

# `options` maps each option to a pattern for its value, or to "" for a flag. The body sees `given` and `words`.
proc command {name after options positional {body ""}} {
  proc $name args [list apply [list {name after options positional body} {
    set args [uplevel 1 {set args}]
    spill [setting CALLS] [concat $name $args] a
    if {[setting FAULT] eq $name} { exit 0 }
    if {$after ne "" && $after ni $::done} { fail "$name comes before $after" }
    set given {}
    set words {}
    while {[llength $args]} {
      set args [lassign $args word]
      if {![string match -* $word]} { lappend words $word; continue }
      if {![dict exists $options $word]} { fail "$name has no option $word" }
      set value ""
      if {[set pattern [dict get $options $word]] ne ""} {
        set args [lassign $args value]
        if {![regexp "^($pattern)$" $value]} { fail "$name $word cannot be '$value'" }
      }
      dict set given $word $value
    }
    if {[llength $words] != $positional} { fail "$name takes $positional plain arguments, not '$words'" }
    lappend ::done $name
    eval $body
  }] $name $after $options $positional $body]
}

proc report {given made_up} {
  set name [dict get $given -file]
  set replayed [file join [setting REPORTS] $name]
  spill $name [expr {[setting REPORTS] ne "" && [file exists $replayed] ? [slurp $replayed] : $made_up}]
}

command set_param "" {} 2 {
  if {![regexp {^general.maxThreads [1-8]$} $words]} { fail "no parameter $words" }
}
command get_parts "" {-quiet ""} 1 { lsearch -all -inline -exact $::parts [lindex $words 0] }
command read_verilog "" {-sv ""} 1 { foreach name [lindex $words 0] { append ::verilog [slurp $name] } }
command read_vhdl "" {-vhdl2008 "" -library {\w+}} 1 { foreach name [lindex $words 0] { spill [setting CALLS].vhd [slurp $name] a } }
command read_xdc "" {-mode out_of_context} 1 { set ::xdc [lindex $words 0] }
command get_ports synth_design {} 1 { if {![string match {*p[0-9]*} $words] && ![regexp "input \[\\w, \]*\\m$words\\M" $::verilog]} { fail "no port $words" }; set words }
command get_cells synth_design {-quiet ""} 1 {
  if {[dict exists $given -quiet]} { return [lindex $words 0] }
  if {![regexp "\\w $words \\(" $::verilog]} { fail "no cell $words" }
  set words
}
command reset_timing synth_design {} 0
command set_input_delay reset_timing {-clock {\w+} -max "" -min "" -add_delay ""} 2
command set_multicycle_path reset_timing {-setup "" -end "" -from .+ -to .+} 1 { set ::cycles [lindex $words 0] }
command create_clock synth_design {-name {\w+} -period {\d+\.\d{3}}} 1 {
  lappend ::clocks [dict get $given -name]
  if {[dict get $given -name] eq "clk"} { set ::period [dict get $given -period] }
}
command get_nets synth_design {-quiet ""} 1 { expr {[regexp "reg [file tail $words];" $::verilog] ? $words : ""} }
command get_pins synth_design {-quiet "" -leaf "" -of_objects .* -filter {DIRECTION == OUT}} 0 { dict get $given -of_objects }
command create_generated_clock synth_design {-name {\w+} -source {\S+} -edges {( \d+){3} }} 1 {
  lappend ::clocks [dict get $given -name]
}
command get_clocks synth_design {} 1 { if {$words ni $::clocks} { fail "no clock $words" }; set words }
command set_clock_groups synth_design {-asynchronous "" -group {[\w ]+}} 0
# Each clock has one path, from its rising to its falling edge.
command get_timing_paths route_design {-quiet "" -setup "" -max_paths 1 -rise_from {\w+} -fall_from {\w+} -rise_to {\w+} -fall_to {\w+}} 0 {
  if {[dict exists $given -max_paths]} { return [expr {$::cycles * $::period - 15 < $::period - 4 ? "long" : "short"}] }
  expr {[dict exists $given -rise_from] && [dict exists $given -fall_to] ? "path" : ""}
}
command get_property route_design {} 2 {
  lassign [dict get [list path "0.5 $::delay" short {1 4} long "$::cycles 15"] [lindex $words 1]] periods delay
  expr {$::period * $periods - ([lindex $words 0] eq "SLACK" ? $delay : 0)}
}
command set_property synth_design {} 3
command synth_design read_verilog {
  -top {\w+} -part {[\w-]+} -mode out_of_context -max_dsp 0 -max_bram 0 -max_uram 0 -fsm_extraction off -include_dirs {\.}
  -directive default|AreaOptimized_high|AreaOptimized_medium|PerformanceOptimized|AlternateRoutability
} 0 {
  if {[setting FAULT] eq "licence"} { fail "A valid license was not found for feature 'Synthesis'" }
  if {[dict get $given -part] ni $::parts} { fail "no such part" }
  if {![regexp "module [dict get $given -top]\\M" $::verilog]} { fail "no such module" }
  if {[info exists ::xdc]} { source $::xdc }
}
command opt_design synth_design {-directive Default|Explore|ExploreWithRemap|ExploreArea|ExploreSequentialArea} 0
command place_design opt_design {
  -directive Default|Explore|ExtraNetDelay_(high|low)|ExtraPostPlacementOpt|ExtraTimingOpt|AltSpreadLogic_high
} 0 {
  if {[setting FAULT] eq "full"} { fail {[DRC UTLZ-1] Resource utilization: Slice LUTs over-utilized} }
  if {[dict get $given -directive] eq "ExtraTimingOpt"} { set ::delay 3.6 }
}
command phys_opt_design place_design {-directive Default|Explore|AggressiveExplore|AlternateFlowWithRetiming} 0
command route_design place_design {-directive Default|Explore|NoTimingRelaxation|AlternateCLBRouting} 0 {
  if {[string match {*: \[*} [setting FAULT]]} { puts [setting FAULT]; fail {[Common 17-39] failed due to earlier errors} }
}
command write_checkpoint route_design {} 1 { spill [lindex $words 0] "$::period $::delay" }
command open_checkpoint "" {} 1 { lassign [slurp [lindex $words 0]] ::period }
command read_saif open_checkpoint {-strip_path {\w+/\w+}} 1 {
  lassign [split [dict get $given -strip_path] /] outer inner
  set saif [slurp [lindex $words 0]]
  if {![regexp "INSTANCE $outer .INSTANCE $inner .INSTANCE dut" $saif]} { fail "the path is not in the SAIF file" }
  spill [setting CALLS].saif $saif
}
command set_units open_checkpoint {-power mW} 0
command write_verilog open_checkpoint {-cell dut -mode funcsim} 1 { spill [lindex $words 0] "module dse_dut; endmodule" }

command report_route_status route_design {-file {\S+}} 0 {
  report $given "
    # of logical nets : 30 :\n# of routable nets : 20 :\n# of fully routed nets : 20 :
    # of nets with routing errors : 0 :"
}
command report_utilization route_design {-file {\S+} -cells dut} 0 {
  spill [setting CALLS].v $::verilog
  report $given "| Slice LUTs | 8 |\n| Slice Registers | 8 |\n| Slice | 2 |\n| Block RAM Tile | 0 |\n| DSPs | 0 |"
}
command report_timing_summary route_design {-file {\S+}} 0 {
  set slack [format %.3f [expr {$::period - $::delay}]]
  set missed [expr {$slack < 0}]
  report $given [join [list \
    "Design Timing Summary" "WNS(ns)" "-------" "$slack 0.000 $missed 16 0.050 0.000 0 16 0.400 0.000 0 24" \
    "Timing constraints are [lindex {met {not met}} $missed]." "clk {0.000 1.000} $::period 0" \
    "Slack (any) : ${slack}ns" "Data Path Delay: 3.500ns (logic 1.400ns (40.000%)  route 2.100ns (60.000%))" \
    "Logic Levels: 3"] \n]
}
command report_power set_units {-file {\S+}} 0 {
  set dynamic [expr {20 / $::period}]
  report $given [join [list \
    "| Total On-Chip Power (mW) | [expr {70 + $dynamic}] |" "| Dynamic (mW) | $dynamic |" "| Device Static (mW) | 70 |" \
    "| Design Nets Matched | [expr {"read_saif" in $::done ? "75% (15/20)" : "NA"}] |" \
    "By Hierarchy" "| Name | Power (mW) |" "| dse_wrapper | $dynamic |" "|   dut | [expr {$dynamic / 2}] |"] \n]
}

if {$argv eq "-version"} { puts "vivado v2024.2 (stand-in)"; exit }
if {![regexp {^-mode batch -notrace -nojournal -nolog -source (.+) -tclargs (\S+)$} [join $argv] -> script argv]} {
  fail "unknown arguments: $argv"
}
source $script
