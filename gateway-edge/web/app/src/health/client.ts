import { createClient } from "@connectrpc/connect";
import { transport } from "@/api/client";
import { HealthService } from "@/gen/holdfast/v1/health_pb";

export const health = createClient(HealthService, transport);
