site_name: evoframe
use_directory_urls: false  # so that the built site also opens from files
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: readthedocs
  highlightjs: false  # Pygments colours the code, so the site needs no other host.
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - toc: { permalink: "#" }
  - pymdownx.highlight
  - pymdownx.superfences: { relaxed_headers: true }  # allows the mark `skip`, which is for the tests

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - first-hour.md
  - python.md
  - For analysts:
      - data.md
      - preparation.md
      - report.md
      - losses.md
      - models.md
      - walkthroughs/decision.md
      - walkthroughs/claims.md
  - For researchers:
      - experiments.md
      - evaluation.md
      - algorithm.md
      - tutorial.md
      - walkthroughs/crossover.md
      - results.md
      - cluster.md
  - For device engineers:
      - walkthroughs/smallest.md
      - export.md
      - walkthroughs/chip.md
      - devices.md
      - sensors.md
      - walkthroughs/firmware.md
  - For teachers:
      - walkthroughs/lesson.md
  - Reference:
      - glossary.md
      - components.md
      - plugins.md
      - statistics.md
      - formats.md
      - limits.md
      - architecture.md
  - Benchmarks:
      - quality.md
      - srbench.md
      - performance.md
