//go:build !linux

package main

import "errors"

const onLinux = false

func limitFileSize(int, string, uint64) error { return errors.ErrUnsupported }
