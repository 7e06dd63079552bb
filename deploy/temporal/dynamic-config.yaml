system.enableEagerWorkflowStart:
  - value: true
system.enableActivityEagerExecution:
  - value: true
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1
frontend.enableServerVersionCheck:
  - value: false
