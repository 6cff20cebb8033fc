site_name: dse
theme:
  name: readthedocs
  highlightjs: false
use_directory_urls: false  # so that the site can be read from a folder, without a server
extra_css: [site.css]
exclude_docs: scripts/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: README.md
  - Tutorial: tutorial.md
  - Guides:
      - guides/own-design.md
      - guides/verify.md
      - guides/targets.md
      - guides/own-script.md
      - guides/fmax.md
      - guides/explore.md
      - guides/choose.md
      - guides/paper.md
      - guides/inspect.md
      - guides/guard.md
      - guides/large-studies.md
      - guides/generate.md
      - guides/masking.md
  - Reference:
      - reference/commands.md
      - reference/config.md
      - reference/columns.md
      - reference/api.md
      - reference/config-syntax.md
      - reference/sources.md
      - reference/vhdl.md
      - reference/projects.md
      - reference/hls.md
      - reference/circuits.md
      - reference/clocks.md
      - reference/sdc.md
      - reference/verification.md
      - reference/streams.md
      - reference/masking.md
      - reference/timing-and-area.md
      - reference/power.md
      - reference/tvla.md
      - reference/search.md
      - reference/explore.md
      - reference/libraries.md
      - reference/orfs.md
      - reference/fpga.md
      - reference/vivado.md
      - reference/other-tools.md
      - reference/results.md
      - reference/progress.md
      - reference/analysis.md
      - reference/report.md
      - reference/tables.md
      - reference/explain.md
      - reference/compare.md
      - reference/cache.md
      - reference/clusters.md
      - reference/designs.md
      - reference/round-functions.md
      - reference/testbed.md
  - Measurements:
      - measurements/README.md
      - measurements/tools.md
      - measurements/speed.md
      - measurements/progress.md
      - measurements/search.md
      - measurements/explore.md
      - measurements/noise.md
      - measurements/asic-flows.md
      - measurements/power.md
      - measurements/masking.md
      - measurements/leakage.md
      - measurements/fpga.md
      - measurements/cores.md
      - measurements/logikbench.md
      - measurements/studies.md
  - Contributing: contributing.md
