/* A network interface with a module cage. Write the module's memory to the bus device's `module` in
 * hex, laid out as tests/simulator/modules.py says, or `none` to pull it out and lose the link.
 * `touched` lists the place of each byte that has been read since it was last read itself. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>

#include "standin.h"

#define MEMORY_BYTES 768
#define BLOCK_BYTES 8

static bool in_blocks;
module_param(in_blocks, bool, 0);
MODULE_PARM_DESC(in_blocks, "Y offers only the older flat interface, and reads 8 bytes at a time");

static struct net_device* interface;
static u8 memory[MEMORY_BYTES];
static DECLARE_BITMAP(touched, MEMORY_BYTES + BLOCK_BYTES);

static int read_memory(u32 start, u32 length, u8* data) {
  if (!netif_carrier_ok(interface)) return -EIO;
  if (start + length > MEMORY_BYTES) return -EINVAL;
  bitmap_set(touched, start, in_blocks ? round_up(length, BLOCK_BYTES) : length);
  memcpy(data, memory + start, length);
  return 0;
}

static int read_page(struct net_device* net, const struct ethtool_module_eeprom* range,
                     struct netlink_ext_ack* ack) {
  u32 page = range->i2c_address == 0x51 ? 2 : range->page == 0x11 ? 4 : range->page;

  return read_memory(128 * page + range->offset, range->length, range->data) ?: range->length;
}

static int describe_flat(struct net_device* net, struct ethtool_modinfo* info) {
  info->type = memory[0] == 3 ? ETH_MODULE_SFF_8472 : ETH_MODULE_SFF_8636;
  info->eeprom_len = memory[0] == 3 ? ETH_MODULE_SFF_8472_LEN : ETH_MODULE_SFF_8636_MAX_LEN;
  return 0;
}

static int read_flat(struct net_device* net, struct ethtool_eeprom* range, u8* data) {
  return read_memory(range->offset, range->len, data);
}

static int explain_link(struct net_device* net, struct ethtool_link_ext_state_info* info) {
  if (netif_carrier_ok(net)) return -ENODATA;
  info->link_ext_state = ETHTOOL_LINK_EXT_STATE_NO_CABLE;
  return 0;
}

static const char statistics[][ETH_GSTRING_LEN] = {"rx_corrected_bits_phy",
                                                   "rx_pcs_symbol_err_phy"};

static int count_statistics(struct net_device* net, int set) {
  return set == ETH_SS_STATS ? ARRAY_SIZE(statistics) : -EOPNOTSUPP;
}

static void name_statistics(struct net_device* net, u32 set, u8* names) {
  memcpy(names, statistics, sizeof statistics);
}

static void read_statistics(struct net_device* net, struct ethtool_stats* stats, u64* values) {
  values[0] = 5000000000;
  values[1] = 17;
}

static struct ethtool_ops ethtool_ops = {
    .get_link = ethtool_op_get_link,
    .get_link_ext_state = explain_link,
    .get_sset_count = count_statistics,
    .get_strings = name_statistics,
    .get_ethtool_stats = read_statistics,
};

static netdev_tx_t drop(struct sk_buff* packet, struct net_device* net) {
  dev_kfree_skb(packet);
  return NETDEV_TX_OK;
}

static const struct net_device_ops net_ops = {.ndo_start_xmit = drop};

static ssize_t module_store(struct device* bus, struct device_attribute* attribute,
                            const char* text, size_t size) {
  if (size == 2 * MEMORY_BYTES && !hex2bin(memory, text, MEMORY_BYTES)) {
    netif_carrier_on(interface);
  } else {
    netif_carrier_off(interface);
  }
  return size;
}
struct device_attribute dev_attr_module = __ATTR_WO(module);

static ssize_t touched_show(struct device* bus, struct device_attribute* attribute, char* text) {
  int size = 0;
  int place;

  for_each_set_bit(place, touched, MEMORY_BYTES) size += sysfs_emit_at(text, size, "%d ", place);
  bitmap_zero(touched, MEMORY_BYTES);
  return size;
}
struct device_attribute dev_attr_touched = __ATTR_RO(touched);

int cage_add(struct device* bus) {
  interface = devm_alloc_etherdev(bus, 0);
  if (!interface) return -ENOMEM;
  if (in_blocks) {
    ethtool_ops.get_module_info = describe_flat;
    ethtool_ops.get_module_eeprom = read_flat;
  } else {
    ethtool_ops.get_module_eeprom_by_page = read_page;
  }
  strscpy(interface->name, "cable0", IFNAMSIZ);
  SET_NETDEV_DEV(interface, bus);
  eth_hw_addr_random(interface);
  interface->netdev_ops = &net_ops;
  interface->ethtool_ops = &ethtool_ops;
  return devm_register_netdev(bus, interface);
}
