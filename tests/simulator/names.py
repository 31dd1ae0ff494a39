"""The counter files that each driver offers."""

import re


def expand(text: str) -> tuple[str, ...]:
    """Splits on white space and expands `{a|b}` and `{0..3}`. A `~` stands for a space."""
    names: list[str] = []
    for word in text.split():
        group = re.search(r"\{(?:(\d+)\.\.(\d+)|([^{}]*))\}", word)
        if not group:
            names.append(word.replace("~", " "))
            continue
        first, last, listed = group.groups()
        for choice in range(int(first), int(last) + 1) if first else listed.split("|"):
            names += expand(f"{word[:group.start()]}{choice}{word[group.end():]}")
    return tuple(dict.fromkeys(names))


NARROW_COUNTERS = expand(
    """port_{xmit|rcv}_{data|packets} port_xmit_wait symbol_error port_rcv_errors VL15_dropped
    port_rcv_{remote_physical|switch_relay}_errors port_xmit_discards link_error_recovery
    link_downed port_{xmit|rcv}_constraint_errors local_link_integrity_errors
    excessive_buffer_overrun_errors"""
)
COUNTERS = NARROW_COUNTERS + expand("{unicast|multicast}_{xmit|rcv}_packets")
COUNTERS_EXT = expand(
    "port_{xmit|rcv}_{data|packets}_64 port_{unicast|multicast}_{xmit|rcv}_packets"
)

MLX5 = expand(
    """rx_{write|read|atomic}_requests out_of_buffer rx_dct_connect out_of_sequence
    duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err
    resp_local_length_error {req|resp}_{cqe_error|cqe_flush_error|remote_access_errors}
    req_remote_invalid_request req_{transport|rnr}_retries_exceeded roce_adp_retrans{|_to}
    roce_slow_restart_cnps rp_cnp_{handled|ignored} np_cnp_sent np_ecn_marked_roce_packets
    rx_icrc_encapsulated"""
)
# On the ports of a device in switchdev mode, where the firmware can count for another function.
MLX5_VPORT = tuple(f"vport_{name}" for name in MLX5 if not re.match("rp_|np_|rx_icrc", name))

MLX4_PORT = expand(
    """{rq|sq}_num_{lle|lqpoe|lpe|wrfe|rire|rae|rnr|oos} sq_num_{mwbe|bre|roe|tree|rree}
    rq_num_dup sq_num_to"""
)
MLX4_DEVICE = MLX4_PORT + ("num_cqovf", "rq_num_udsdprd")

EFA_DEVICE = expand(
    """{submitted|completed|no_completion}_cmds cmds_err keep_alive_rcvd alloc_{pd|ucontext}_err
    create_{qp|cq|ah}_err reg_mr_err mmap_err"""
)
EFA_PORT = expand(
    """{tx|rx}_{bytes|pkts} rx_drops {send|recv}_{bytes|wrs} rdma_read_{wrs|bytes|wr_err|resp_bytes}
    rdma_write_{wrs|bytes|wr_err|recv_bytes} retrans_{bytes|pkts|timeout_events}"""
)

IRDMA = expand(
    """ip{4|6}{In|Out}{|Mcast}{Octets|Pkts} ip{4|6}In{Discards|TruncatedPkts|ReasmRqd}
    ip{4|6}Out{NoRoutes|SegRqd} tcp{InSegs|OutSegs|RetransSegs|InOptErrors|InProtoErrors}
    iw{In|Out}Rdma{Reads|Sends|Writes} iwRdma{Bnd|Inv} rxVlanErrors {Rx|Tx}UDP
    cnp{Handled|Ignored|Sent} RxECNMrkd RNR~{sent|received} Nak~Sequence~Error{|~Implied} RTO
    Rcvd~Out~of~order~packets CRC~errors"""
)

BNXT_RE = expand(
    """{active|watermark}_{pds|ahs|qps|rc_qps|ud_qps|srqs|cqs|mrs|mws} db_fifo_register
    {rx|tx}_{pkts|bytes} {rx|tx}_roce_{errors|discards} recoverable_errors to_retransmits
    seq_err_naks_rcvd max_retry_exceeded rnr_naks_rcvd missing_resp unrecoverable_err bad_resp_err
    local_{qp_op|protection}_err remote_{invalid_req|access|op}_err dup_req oos_drop_count
    res_{exceed_max|length_mismatch|opcode_err} {tx|rx}_{atomic|read|write|send}_req
    rx_roce_good_{pkts|bytes} rx_out_of_buffer {tx|rx}_cnp_pkts rx_ecn_marked_pkts"""
)
# Later kernels gave many of them mlx5's names, and dropped the gauges.
BNXT_RE_RENAMED = expand(
    """{rx|tx}_{pkts|bytes} {rx|tx}_roce_{errors|discards} recoverable_errors local_ack_timeout_err
    packet_seq_err max_retry_exceeded rnr_nak_retry_err implied_nak_seq_err duplicate_request
    out_of_sequence rx_{atomic|read|write}_requests rx_roce_good_{pkts|bytes} out_of_buffer
    np_cnp_pkts rp_cnp_handled np_ecn_marked_roce_packets {req|resp}_cqe_error"""
)

HNS = expand(
    """{rx|tx}_{rc_|uc_|ud_|xrc_|err_|cnp_|}pkt trp_get_{mpt|irrl}_err_pkt ecn_doorbell rx_buffer
    trp_rx_sof cq_{cqe|poe|notify}"""
)

ERDMA = expand("tx_reqs_cnt {tx|rx}_{packets|bytes|disable_drop|bps_limit_drop|pps_limit_drop}_cnt")

CXGB4 = expand("ip{4|6}{InSegs|OutSegs|RetransSegs|OutRsts}")

RXE = expand(
    """{sent|rcvd}_pkts duplicate_request out_of_seq_request {rcvd|send}_rnr_err rcvd_seq_err
    ack_deferred retry_{|rnr_}exceeded_err completer_retry_err send_err link_downed
    rdma_{sends|recvs}"""
)

MANA_PORT = expand(
    """requester_{timeout|oos_nak|rnr_nak|implicit_nak|rnr_nak_retries_exceeded|retries_exceeded}
    responder_{rnr_nak|oos|dup_request|local_len_error} general_hw_error received_cnps
    num_qps_{congested|recovered} rate_inc_events current_rate {tx|rx}_{bytes|packets}
    rx_{send|write|read}_requests"""
)
MANA_DEVICE = expand(
    "sent_cnps received_{ecns|cnp_count} qp_{congested|recovered}_events rate_inc_events"
)

IONIC = expand(
    """{tx|rx}_rdma_{ucast|mcast}_{bytes|pkts} {tx|rx}_rdma_cnp_pkts rx_rdma_ecn_pkts
    tx_rdma_retx_{bytes|pkts} tx_rdma_ack_timeout req_tx_retry_excd_err
    req_rx_{pkt_seq|impl_nak_seq|rnr_retry}_err req_rx_dup_response
    resp_rx_{outouf_seq|dup_request|outof_buf} resp_tx_{pkt_seq|rnr_retry}_err"""
)

_LANES = "{0|1|2|3|4|5|6|7|15}"
# Fewer than the chip's 460, yet with every shape of name, and over a page when listed.
HFI1_DEVICE = expand(
    f"""RcvOverflow,32 Rx{{LenErr|ShrErr|ICrcErr|EbpCnt}},32
    Rx{{TIDFullEr|TIDInvalid|TidFLSMs|TidFLGMs|CtxEgrS}},32
    Dc{{RecvErr|FmCfgErr|RmtPhyErr|DroppedPkt|UnctblErr|TotCrc|FltCrdts}}
    Dc{{Xmit|Rcv}}{{Flits|Pkts}} DcMc{{Xmit|Rcv}}Pkts Dc{{Rx|Tx}}Replay DcCrcLn{{0..3}}
    Dc{{MultLn|LinkSeqCrc|ReinitPeer|StsTxSbe|StsTxMbe|Esc0|Esc1|Esc0Plus2}} SeqDrop0
    Dc{{RxFlit|RxPkt|RcvFcn|RcvBcn|RcvBbl|MarkFcn}}Vl{_LANES} Dc{{RcvFcn|RcvBcn|RcvBbl|MarkFcn}}
    {{SDEDscFdCn|SDMAInt|SDMAErrCt|SDMAIdInt|SDMAPrIntCn}}{{0..15}},32 SDmaHaltErr
    Cce~LATriggered Pio~Reserved~{{30|31}} Tx~Egress~Reserved~{{2|6|9|10}} SDma~Reserved~9
    MISC_PLL_LOCK_FAIL_ERR TxLaunchFifo{{0..8}}{{Cor|UncOrParity}}Err
    TxSdma{{0..15}}DisallowedPacketErr TxRead{{Sdma|Pio}}Memory{{Unc|Cor|CsrUnc}}Err
    RxRbuf{{LookupDes|FreeList|Data|DescPart1|DescPart2}}{{Unc|Cor}}Err
    RxRcv{{Hdr|Data|QpMapTable}}{{Unc|Cor}}Err RxDma{{Flag|HdrFifoRd|DataFifoRd}}{{Unc|Cor}}Err
    RxRbufCsrQ{{EntCnt|HdPtr|TlPtr|NextBuf|HeadBufNum|NumOfPkt|VldBit}}ParityErr
    RxRbufFl{{Rd|Wr|InitWr}}AddrParityErr TxPioLaunchIntfParityErr
    PcicPost{{Hd|Dat}}Q{{Cor|Unc}}Err PcicCpl{{Hd|Dat}}Q{{Cor|Unc}}Err"""
)
HFI1_PORT = expand(
    f"""Tx{{UnVLErr|InvalLen|Underrun|FlowStall|Dropped|HdrErr}},32 {{Tx|Rx}}{{Pkt|Words}}
    TxWait {{TxFlitVL|TxPktVL|TxWaitVL}}{_LANES}
    SwLink{{Down|Up}},32 XmitDscd,32 XmitDscdVl{_LANES},32 RcvHdrOvr{{0..3}}
    Rc{{Resend|SeqNak|TimeOut|Acks|DupRew}} {{Rnr|Seq}}Nak RdmaSeq"""
)
HFI1_DRIVER = expand(
    "KernIntr ErrorIntr {Tx|Rcv|H/W}_Errs NoPIOBufs CtxtsOpen RcvLen_Errs Egr{Buf|Hdr}Full"
)

# What follows a port's traffic: the names, then bytes to one unit. Packets are 4096 bytes.
TRANSMITTED = {
    "port_xmit_data{|_64} TxWords": 4,
    "DcXmitFlits TxFlitVL0": 8,
    "tx_bytes{|_cnt} ip4OutOctets tx_rdma_ucast_bytes send_bytes": 1,
    """port_xmit_packets{|_64} {|port_}unicast_xmit_packets tx_{pkts|pkt|rc_pkt|packets|packets_cnt}
    ip4Out{Pkts|Segs} tx_rdma_ucast_pkts sent_pkts DcXmitPkts TxPkt{|VL0}""": 4096,
}
RECEIVED = {
    "port_rcv_data{|_64} RxWords": 4,
    "DcRcvFlits DcRxFlitVl0": 8,
    "rx_bytes{|_cnt} ip4InOctets rx_rdma_ucast_bytes recv_bytes": 1,
    """port_rcv_packets{|_64} {|port_}unicast_rcv_packets rx_{pkts|pkt|rc_pkt|packets|packets_cnt}
    ip4In{Pkts|Segs} rx_rdma_ucast_pkts rcvd_pkts DcRcvPkts RxPkt DcRxPktVl0""": 4096,
    "rx_write_requests": 65536,
}
