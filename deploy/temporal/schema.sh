#!/bin/sh
# Sets up or upgrades Temporal's two databases. Safe to run again.
set -eu

upgrade() {
	tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user earshot --database $1"
	$tool setup-schema --version 0.0
	$tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

upgrade temporal temporal
upgrade temporal_visibility visibility
