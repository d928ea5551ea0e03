import { useState } from "react";
import { useParams } from "wouter";
import { AgentPage } from "./AgentPage";
import { Overview } from "./Overview";
import type { Period } from "./parts";

export default function HealthPage() {
  const [period, setPeriod] = useState<Period>("24");
  const [tab, agentId] = (useParams()["*"] ?? "").split("/");
  if (agentId) return <AgentPage key={agentId} agentId={agentId} period={period} onPeriod={setPeriod} />;
  return <Overview ofAgents={tab === "agents"} period={period} onPeriod={setPeriod} />;
}
