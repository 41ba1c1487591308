# Every call that one live process made to its nodes, so that a desk can make them all again.
string[] calls    # "node method" or "node method topic"
uint16[] call     # which of those; this and the rest have an entry for each call made
float64[] now     # the node's two clocks
float64[] steady
int64[] stamp     # ns, of the message that it was given; -1 for one that has no header
