# hca-exporter's settings, each at its default. To change one, remove the # in front of it.
# Flags win over this file. Try it with: hca-exporter check-config --config.file=THIS_FILE

web:
  ## Where to serve metrics and the status page; give it again for more addresses
  #listen_address: [":9791"]
  ## The path of the metrics page
  #telemetry_path: /metrics
  config:
    ## TLS, client certificates and basic auth, in exporter-toolkit's format
    #file: ""

path:
  ## Where sysfs is mounted
  #sysfs: /sys
  ## Where debugfs is mounted, if not in its usual place in sysfs
  #debugfs: ""
  ## Where procfs is mounted
  #procfs: /proc
  ## The fault journal's directory, if not $STATE_DIRECTORY or else /var/lib/hca-exporter
  #state: ""

device:
  ## Read only the devices whose name matches
  #include: ""
  ## Open nothing under the devices whose name matches
  #exclude: ""

metric:
  ## Leave out the metrics whose name matches
  #exclude: ""
  ## With minimal, read and export only what the findings, the shipped alerts and the fleet dashboard need: default, minimal
  #profile: default

scrape:
  ## Reply with what is ready after this long, or sooner if Prometheus needs it
  #timeout: 5s
  ## How old a read may be and still answer for a slow one that is under way; 0s for never
  #max_age: 2m
  ## Scrapes closer together than this share their reads
  #min_interval: 100ms
  ## How many sysfs files to keep open; each saves CPU and pins a page of kernel memory
  #max_open_files: 8192

log:
  ## The least serious events to log; debug adds a line for each request: debug, info, warn, error
  #level: info
  ## The format of log lines: logfmt, json
  #format: logfmt

admin:
  ## The file that holds the bearer token; without it there is no admin listener
  #token_file: ""
  ## Where to serve the admin API; anything but loopback needs TLS
  #listen_address: "127.0.0.1:9792"
  ## What the admin API may do: reset, fault
  #allow: []
  ## The longest that a fault may be armed for
  #max_fault_duration: 10m

check:
  ## The least serious finding that makes `check` exit with 1: critical, warning
  #fail_on: critical
  ## Findings to leave out everywhere: CHECK, CHECK:DEVICE or CHECK:DEVICE/PORT
  #ignore: []
  ## Link losses, and recoveries, that a boot may cause on top of the daily allowance
  #link_losses_at_boot: 5
  ## Link losses allowed for each day of uptime
  #link_losses_per_day: 2
  ## Link recoveries allowed for each day of uptime
  #link_recoveries_per_day: 10
  ## Symbol errors, or FEC failures, allowed for each hour of uptime that has begun
  #symbol_errors_per_hour: 120
  ## Damaged packets allowed for each hour of uptime that has begun
  #receive_errors_per_hour: 10
  ## The share of a limit on verbs objects that counts as near it
  #resources_percent: 90

expect:
  ## The devices to expect this of, if not all physical ones and a guest's virtual functions
  #devices: ""
  ## Expect at least this many active ports
  #ports: 0
  ## Expect at least this rate of each active port, such as 400Gb/s
  #rate: ""
  ## Expect one of these firmware versions
  #firmware: []
  ## Expect at least this many PCIe lanes
  #pcie_width: ""
  ## Expect this RDMA MTU of each active port, in bytes
  #mtu: ""
  ## Expect each active RoCE port's RoCE v2 IPv4 GID at this index
  #gid_index: ""
  ## Expect each active port's network interface to be up
  #interface_up: false

hfi1:
  ## Which RDMA device each hfi1 debugfs directory belongs to, as in hfi1_0=opap59s0. Needed only where two or more adapters were renamed
  #device_map: {}

collector:
  device:
    ## The adapters and their identity
    #enabled: true
    #min_interval: 0s
  ports:
    ## Each port's identity, state and rate
    #enabled: true
    #min_interval: 0s
  counters:
    ## Traffic and error counters, and each driver's own
    #enabled: true
    #min_interval: 0s
  planes:
    ## State and traffic of each plane of a multi-plane adapter
    #enabled: true
    #min_interval: 0s
  hfi1_counters:
    ## The Omni-Path chip's own counters, from debugfs or else sysfs
    #enabled: true
    #min_interval: 10s
  host:
    ## The host's name and uptime, for the findings and the status page
    #enabled: true
    #min_interval: 0s
  pcie:
    ## Speed, width and errors of each adapter's PCIe link, and its path to the root
    #enabled: true
    #min_interval: 0s
  resources:
    ## Verbs objects in use on each adapter, and their limits
    #enabled: true
    #min_interval: 0s
  temperature:
    ## Each adapter's temperature sensors
    #enabled: true
    #min_interval: 30s
  ethernet:
    ## Link state, pause, discards and line errors of the wires under RoCE ports
    #enabled: true
    #min_interval: 0s
    ## How often to ask for pause, discard and error counts, which can cost 40 firmware commands
    #statistics_interval: 1m
  workloads:
    ## Verbs objects and registered memory by job, pod, unit or process name
    #enabled: false
    #min_interval: 30s
    ## The most workloads named for a device. The smaller ones are summed as kind="other"
    #max_workloads: 64
    ## List QPs only on a device that has at most this many. Each costs a firmware command
    #max_qps: 0
  gpus:
    ## The GPUs nearest to each adapter
    #enabled: true
    #min_interval: 10m
  addresses:
    ## The GID index and the MTU of each RoCE port
    #enabled: true
    #min_interval: 1m
  devlink:
    ## Errors and recoveries that each adapter's driver reports through devlink
    #enabled: true
    #min_interval: 30s
  bit_errors:
    ## Bit errors before and after forward error correction on InfiniBand ports
    #enabled: true
    #min_interval: 1m
  transceivers:
    ## Identity, light levels and limits of the module in each Ethernet port; needs transceivers.conf
    #enabled: false
    #min_interval: 5m
  neighbors:
    ## The switch and the port at the other end of each InfiniBand cable; needs neighbors.conf
    #enabled: false
    #min_interval: 0s
  kernel_log:
    ## Cable, heat, power and firmware events in the kernel log; needs kernel-log.conf
    #enabled: false
    #min_interval: 0s
  hfi1_opcodes:
    ## Omni-Path verbs packets and bytes by opcode
    #enabled: true
    #min_interval: 0s
  hfi1_contexts:
    ## Omni-Path verbs packets by receive context
    #enabled: true
    #min_interval: 0s
  hfi1_driver:
    ## The hfi1 module's statistics, once for the host
    #enabled: true
    #min_interval: 0s
  hfi1_cable:
    ## Vendor, part and serial number of Omni-Path cables
    #enabled: true
    #min_interval: 0s
  hfi1_fault:
    ## Settings and results of Omni-Path fault injection
    #enabled: true
    #min_interval: 0s
  hfi1_qps:
    ## Omni-Path queue pairs by transport and state; slow where there are many
    #enabled: false
    #min_interval: 0s
    ## How many bytes of kernel memory a day the driver may leak on this host for listing its QPs. Reads are spaced out to keep to it. 0 is no limit
    #max_leak: 800000
  hfi1_sdma:
    ## State and queues of Omni-Path send DMA engines
    #enabled: false
    #min_interval: 0s
  mlx5_commands:
    ## Count, failures and mean time of each mlx5 firmware command that has run
    #enabled: true
    #min_interval: 0s
  mlx5_resources:
    ## mlx5 object counts, firmware pages, MR cache, delay drop and bond state
    #enabled: true
    #min_interval: 0s
  mlx5_objects:
    ## Every field of each mlx5 QP, CQ and EQ, at a firmware command each
    #enabled: false
    #min_interval: 1m
    ## How many objects to describe on each device: QPs first, then CQs, then EQs. A QP costs nine firmware commands
    #max_objects: 256
  mlx4_diag:
    ## Transport error counters of ConnectX-3 and older, under old vendor drivers
    #enabled: true
    #min_interval: 10s
  hns_stats:
    ## The HiSilicon RoCE driver's software counters
    #enabled: true
    #min_interval: 0s
