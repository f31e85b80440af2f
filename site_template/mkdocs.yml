# The base of a standalone site. evalpages sets site_name, site_url and the folders.
site_name: Eval reports
theme:
  name: material
  font: false # Google Fonts would be a request to another host
  logo: assets/logo.svg
  favicon: assets/logo.svg
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/white-balance-sunny, name: Switch to light mode}
plugins: [] # the pages bring their own search
