#!/bin/sh
# Creates Earshot's namespace if it is missing, waiting for a server that is still starting.
for _ in $(seq 30); do
	temporal operator namespace describe --namespace earshot >/dev/null 2>&1 && exit 0
	temporal operator namespace create --namespace earshot --retention 72h && exit 0
	sleep 2
done
exit 1
