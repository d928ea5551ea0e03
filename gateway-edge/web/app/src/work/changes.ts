import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import { readAgain } from "@/data/cache";
import { workKey } from "@/data/work";
import type { WorkKind } from "@/gen/holdfast/v1/notification_pb";

/** Shows the person's own change without waiting for its push. */
export async function changing<Answer>(organizationId: string, kind: WorkKind, call: Promise<Answer>) {
  const answer = await call;
  void readAgain(workKey(organizationId, kind));
  return answer;
}

/**
 * The fields that a form has changed, so that saving it undoes nobody else's change to the rest.
 * Those in `together` make sense only as a whole.
 */
export function changedFields<Schema extends DescMessage>(
  schema: Schema,
  before: MessageInitShape<Schema>,
  after: MessageInitShape<Schema>,
  together: string[],
): string[] {
  const differs = (key: string) => JSON.stringify(Reflect.get(before, key)) !== JSON.stringify(Reflect.get(after, key));
  const changed = schema.fields.filter(({ localName }) => differs(localName)).map(({ name }) => name);
  return changed.some((name) => together.includes(name)) ? [...new Set([...changed, ...together])] : changed;
}

/** Lets a form be sent again after a lost answer, and still create one thing. */
export const newClientId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
