package config

import (
	"cmp"
	"time"

	"earshot/internal/domain"
)

const (
	defaultStepTimeout = 30 * time.Second
	longestStepTimeout = time.Hour
)

func (l *loader) checkSteps(key string, steps []domain.Step) {
	names := usedNames{}
	for i := range steps {
		step, key := &steps[i], item(key, i)
		l.checkName(names, key+".name", step.Name)
		if step.Activity == "" {
			l.fault(key+".activity", "is required")
		}
		if step.TaskQueue == "" || step.TaskQueue == domain.TaskQueue {
			l.fault(key+".task_queue", "must name the queue that your worker polls, which cannot be %s", domain.TaskQueue)
		}
		step.Timeout = cmp.Or(step.Timeout, defaultStepTimeout)
		if step.Timeout > longestStepTimeout {
			l.fault(key+".timeout", "must be at most 1h")
		}
	}
}
