package wire

// The server offers these two unasked: the published plugin uses them, but never lists them.
const (
	CapabilityMachineStats = "machine-stats"
	CapabilityAgentUsage   = "agent-usage"
)

// TypeUsage reports what one turn used. It gets no answer.
const TypeUsage = "agent.usage"

// Limits of a report of usage.
const (
	TokensMax  = 1_000_000_000
	CostUSDMax = 10_000
)

// Machine is the load on a Gateway's computer. Its numbers are whole, but a peer may send any.
type Machine struct {
	CPUPercent         float64  `json:"cpu_percent"`
	MemoryPercent      float64  `json:"memory_percent"`
	MemoryTotalBytes   *float64 `json:"memory_total_bytes,omitzero"`
	SwapUsedPercent    *float64 `json:"swap_used_percent,omitzero"`
	DiskFreePercent    *float64 `json:"disk_free_percent,omitzero"`
	GatewayMemoryBytes *float64 `json:"gateway_memory_bytes,omitzero"`
	GatewayProcesses   *float64 `json:"gateway_processes,omitzero"`
	Heavy              bool     `json:"heavy"`
	WarnedAgents       []string `json:"warned_agents,omitzero"`
}

// Usage is what one turn used of a model.
type Usage struct {
	Provider         string   `json:"provider,omitzero"`
	Model            string   `json:"model,omitzero"`
	InputTokens      int64    `json:"input_tokens,omitzero"`
	OutputTokens     int64    `json:"output_tokens,omitzero"`
	CacheReadTokens  int64    `json:"cache_read_tokens,omitzero"`
	CacheWriteTokens int64    `json:"cache_write_tokens,omitzero"`
	CostUSD          *float64 `json:"cost_usd,omitzero"`
}
