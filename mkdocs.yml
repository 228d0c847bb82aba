# The manual as a site: `make site` writes it to build/site, and fails on a broken link.
site_name: eegleak
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
hooks: [docs/site_hooks.py]
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from the internet
extra_css: [docs/site.css]
markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [workflow]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 2
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

# Paths start at the repository's root.
nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/public-data.md
      - docs/tutorials/leaky-notebook.md
  - Guides:
      - docs/own-data.md
      - docs/models.md
      - docs/scripts.md
      - docs/watch.md
      - docs/claims.md
      - docs/external.md
      - docs/predict.md
      - docs/check-predictions.md
      - docs/cluster.md
  - Understanding a report:
      - docs/analyses.md
      - docs/threats.md
      - docs/drivers.md
      - docs/artefacts.md
      - docs/reviewers.md
      - docs/method.md
      - docs/atlas.md
      - docs/validation.md
  - Reference:
      - config/README.md
      - docs/python.md
      - docs/outputs.md
      - docs/reading.md
      - docs/performance.md
  - The project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs/code.md
