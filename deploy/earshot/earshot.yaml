# Earshot's configuration under Compose. See docs/configuration.md.
# Files that it names, such as an OpenAPI description, go in this folder.
retention_days: 90
