site_name: Yoke
docs_dir: !ENV [SITE_PAGES]
site_dir: !ENV [SITE_OUTPUT]
use_directory_urls: false # So that it also works from a disk.
extra_css: [api/site.css]
hooks: [pages.py]

theme:
  name: readthedocs
  highlightjs: false # It would be fetched from another site.

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # As GitHub's.

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../bindings/python]
          options:
            allow_inspection: false
            docstring_style: null
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
