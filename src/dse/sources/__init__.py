"""From sources to a circuit: file lists, FuseSoC cores, templates and elaboration."""
