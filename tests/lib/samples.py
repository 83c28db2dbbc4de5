# SPDX-License-Identifier: GPL-2.0
"""A small file in each foreign format."""

import json

TOPOLOGY = "4 1 3\n0\n0 1 40Gbps 0.001ms 0\n0 2 40Gbps 0.001ms 0\n0 3 100Gbps 500ns 0.001\n"
FLOWS = "2\n1 2 3 100 5000 2\n3 2 3 100 7000 2.000001\n"
SIZES = "0 0\n1000 50\n3000 100\n"
CONFIG = """\
CC_MODE 1
PACKET_PAYLOAD_SIZE 1000
EWMA_GAIN 0.00390625
RP_TIMER 300
RATE_AI 40Mb/s
HAS_WIN 1
BUFFER_SIZE 9
LINK_DOWN 5 0 2
KMIN_MAP 2 40000000000 100 100000000000 400
KMAX_MAP 2 40000000000 400 100000000000 1600
PMAX_MAP 2 40000000000 0.2 100000000000 0.5
NO_SUCH_KEY 7
"""
TABLE = "# speed cable size xon xoff threshold\n100000 5m 50176 19456 30720 0\n40000 300m 0 2560 70000 -3\n"
DOT = 'graph g {\n"a":"eth1" -- "s":"swp7" [rate="25G" cable="40m"]\nb -- s\n}\n'
CLAB = """\
topology:
  nodes:
    a: {kind: linux}
    b:
    s: {kind: ceos}
  links:
    - endpoints: ["a:eth1", "s:Ethernet1/1"]
      mtu: 9000
    - type: veth
      endpoints: [{node: b, interface: eth1}, {node: s, interface: et2}]
    - endpoints: ["s:et3", "host:s-et3"]
"""
SONIC = {
    "PORT": {f"Ethernet{n}": {"speed": "100000", "mtu": "9100", "admin_status": "up"} for n in (0, 4)},
    "CABLE_LENGTH": {"AZURE": {"Ethernet0": "5m", "Ethernet4": "40m"}},
    "DSCP_TO_TC_MAP": {"M": {"26": "4", "48": "6"}},
    "PORT_QOS_MAP": {"Ethernet0,Ethernet4": {"dscp_to_tc_map": "M", "pfc_enable": "4"}},
    "BUFFER_PROFILE": {"P": {"size": "70000", "xoff": "60000", "xon": "9000", "dynamic_th": "-2"}},
    "BUFFER_PG": {"Ethernet0,Ethernet4|3-4": {"profile": "P"}},
    "WRED_PROFILE": {"W": {"ecn": "ecn_all", "green_min_threshold": "1000",
                           "green_max_threshold": "5000", "green_drop_probability": "7"}},
    "SCHEDULER": {"S": {"type": "STRICT"}},
    "QUEUE": {"Ethernet0,Ethernet4|4": {"wred_profile": "W", "scheduler": "S"}},
    "PFC_WD": {"Ethernet0": {"action": "forward", "detection_time": "400", "restoration_time": "900"}},
}
SAMPLES = [TOPOLOGY, FLOWS, SIZES, TABLE, DOT, json.dumps(SONIC, indent=1),
           CONFIG.replace("LINK_DOWN 5 0 2\n", "")]
