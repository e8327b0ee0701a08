"""Who a token stands for: issuing, checking and revoking, for Kifu's tokens and the host's."""
