# hca-exporter's settings, each at its default. To change one, remove the # in front of it.
# Flags win over this file. Try it with: hca-exporter check-config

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
  ## Where to keep the history and the fault journal, if not $STATE_DIRECTORY or else /var/lib/hca-exporter
  #state: ""

history:
  ## If nothing has read the adapters for this long, read what the findings need; 0s for never
  #interval: 30s
  ## How long events are kept; 0s turns the history off
  #retention: 7d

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
  ## Leave out a counter that was read so late that a rate over this long would be 15% wrong
  #shortest_rate: 7s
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
  ## Link losses in the last day that are a finding; without history, those allowed for each day of uptime
  #link_losses_per_day: 2
  ## Without history, link recoveries allowed for each day of uptime
  #link_recoveries_per_day: 10
  ## Symbol errors, or FEC failures, in the last hour that are a finding; without history, those allowed for each hour of uptime
  #symbol_errors_per_hour: 120
  ## The same for damaged packets
  #receive_errors_per_hour: 10
  ## Link recoveries in the last hour that are a finding
  #link_recoveries_per_hour: 3
  ## Discarded packets in the last hour that are a finding
  #discards_per_hour: 100
  ## Exhausted retries in the last hour that are a finding
  #retries_exceeded_per_hour: 1
  ## Correctable PCIe errors in the last hour that are a finding
  #pcie_correctable_per_hour: 100
  ## How near a sensor's limit counts as running hot
  #celsius_below_critical: 10
  ## What counts as running hot for a sensor that states no limit
  #celsius_without_limit: 95
  ## The share of a limit on verbs objects that counts as near it
  #resources_percent: 90
  ## The share of bits that may be wrong before error correction
  #raw_error_ratio: 2.4e-4
  ## The same after error correction
  #effective_error_ratio: 5e-12
  ## The same after the link's own retransmission too
  #symbol_error_ratio: 5e-15
  ## How many times the other lanes' raw errors make one lane a finding
  #lane_error_factor: 100
  ## The port's raw error ratio below which its lanes are not compared
  #lane_error_floor: 1e-7
  ## How much light a lane may lose after its module was first seen
  #light_fade_decibels: 2

expect:
  ## The devices to expect this of, if not all physical ones and a guest's virtual functions
  #devices: ""
  ## Expect this only of the devices whose board_id or hca_type matches
  #model: ""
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
  ## Expect each active RoCE port's RoCE v2 GID, IPv4 or IPv6, at this index
  #gid_index: ""
  ## Expect each active port's network interface to be up
  #interface_up: false
  ## Expect at least this PCIe speed, such as 32GT/s or gen5
  #pcie_speed: ""
  ## Expect each active port to have these partition keys; 0x8001 asks for full membership, and 0x0001 for any
  #pkey: []
  ## Expect priority flow control on these priorities of each active Ethernet port: 0, 1, 2, 3, 4, 5, 6, 7
  #pfc_priority: []
  ## Expect a GPU driver, a route to GPU memory, and no needless PCIe redirection
  #gpudirect: false
  ## For `probe`: expect every port to reach the others
  #connected: false
  ## For `probe --bandwidth`: expect at least this share of each link's rate, such as 0.9 or 90%
  #bandwidth: ""

remote:
  ## How long another host has to answer
  #timeout: 10s
  ## Ask other hosts over TLS; remote.ca-file and remote.cert-file imply it
  #tls: false
  ## The authority that signed their certificates, if not one of the system's
  #ca_file: ""
  ## The client certificate to show them
  #cert_file: ""
  ## Its key, if that is in another file
  #key_file: ""
  ## The user name to give other hosts
  #username: ""
  ## The file that holds that user's password
  #password_file: ""
  ## Addresses of node names that DNS lacks, in the form of /etc/hosts
  #hosts_file: ""
  ## The URL of a proxy to go through; those in the environment are ignored
  #proxy: ""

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
    ## Traffic, errors, verbs objects and registered memory by job, pod, unit or process name
    #enabled: false
    #min_interval: 10s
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
  setup:
    ## How the host is set up: PCIe, GPU memory, partitions, flow control and ARP
    #enabled: true
    #min_interval: 10m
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
  planes:
    ## State and traffic of each plane of a multi-plane adapter
    #enabled: true
    #min_interval: 0s
  bit_errors:
    ## Bit errors before and after forward error correction on InfiniBand ports
    #enabled: true
    #min_interval: 1m
  phy:
    ## Bit errors by lane, the module and the reason for each link loss, from mlx5's firmware; needs phy.conf
    #enabled: false
    #min_interval: 1m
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
  hfi1_counters:
    ## The Omni-Path chip's own counters, from debugfs or else sysfs
    #enabled: true
    #min_interval: 10s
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
  hns_stats:
    ## The HiSilicon RoCE driver's software counters
    #enabled: true
    #min_interval: 0s
