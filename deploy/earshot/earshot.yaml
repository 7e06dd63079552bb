# Earshot's configuration under Compose. See docs/configuration.md.
# Files that it names, such as an OpenAPI description, go in this folder.
retention_days: 90
# A proxy on the host arrives from the gateway of the Compose network, and one in a container from within it.
trusted_proxies: [172.29.83.0/24]
