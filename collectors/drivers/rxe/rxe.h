#pragma once

#include "collectors/core/driver.h"
#include "model/families/port_counters.h"

namespace hca::rxe {

// On old kernels `device` links to the network card. completer_retry_err is not only timeouts.
inline const Driver kDriver{.name = "rxe",
                            .device_names = "rxe*",
                            .marker_file = "parent",
                            .is_software = true,
                            .port_counters = HasCounters::kAlways,
                            .common_names = {{&family::kPortReceiveBytes, "rcvd_bytes"},
                                             {&family::kPortTransmitBytes, "sent_bytes"},
                                             {&family::kPortReceivePackets, "rcvd_pkts"},
                                             {&family::kPortTransmitPackets, "sent_pkts"},
                                             {&family::kPortLinkDowned, "link_downed"},
                                             {&family::kPortTransmitErrors, "send_err"},
                                             {&family::kPortSequenceNaks, "rcvd_seq_err"},
                                             {&family::kPortOutOfSequence, "out_of_seq_request"},
                                             {&family::kPortDuplicateRequests, "duplicate_request"},
                                             {&family::kPortRnrNaks, "rcvd_rnr_err"},
                                             {&family::kPortOutOfBuffer, "send_rnr_err"},
                                             {&family::kPortRetriesExceeded,
                                              "retry_exceeded_err + retry_rnr_exceeded_err"}},
                            .header_bytes = 80};

}  // namespace hca::rxe
