import { useQuery } from "@tanstack/react-query";
import { KeyRound, MonitorSmartphone } from "lucide-react";
import { api, listAll } from "@/api/client";
import type { TokenInfo } from "@/api/types";
import { readAgain } from "@/data/cache";
import { showSecret } from "@/dialogs/SecretDialog";
import { formatMoment, msOf } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, openDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { confirmThen, Form, type Values } from "@/ui/Form";
import { List, ListRow } from "@/ui/List";
import { Loaded } from "@/ui/states";
import { Block } from "./Block";

const queryKey = ["tokens"];

export default function Tokens() {
  const query = useQuery({
    queryKey,
    queryFn: () => listAll(api.accounts.listTokens, (page) => page.tokens, ""),
    staleTime: 0,
  });
  return (
    <Block
      title="Tokens and sign-ins"
      description="A token lets a script or the holdfast command act as you, with all your rights."
      action={
        <Button look="primary" onClick={() => openDialog(<NewToken />)}>
          New token
        </Button>
      }
    >
      <Loaded query={query}>
        {(tokens) => (
          <List label="Tokens">
            {tokens.map((token) => (
              <Token key={token.id} token={token} />
            ))}
          </List>
        )}
      </Loaded>
    </Block>
  );
}

function Token({ token: { id, name, current, createdAt } }: { token: TokenInfo }) {
  const Icon = name ? KeyRound : MonitorSmartphone;
  const revoke = () =>
    confirmThen({
      title: `Revoke ${name || "this sign-in"}?`,
      description: "Whatever uses it is signed out at once.",
      submit: "Revoke",
      onSubmit: () => api.accounts.revokeToken({ id }).then(() => readAgain(queryKey)),
    });
  return (
    <ListRow
      picture={<Icon className="text-muted" />}
      title={name || "Sign-in"}
      detail={`Since ${formatMoment(msOf(createdAt))}`}
    >
      {current ? <Badge tone="good">This browser</Badge> : <Button onClick={revoke}>Revoke</Button>}
    </ListRow>
  );
}

function NewToken() {
  async function create(value: Values) {
    const { token } = await api.accounts.createToken({ name: value("name") });
    void readAgain(queryKey);
    showSecret({
      title: "Your new token",
      description: "Copy it now. It is not shown again.",
      secret: token,
      what: "the token",
    });
  }
  return (
    <Dialog title="New token">
      <Form layout="dialog" submit="Create token" onSubmit={create}>
        <Field label="Name" name="name" placeholder="Deploy script" />
      </Form>
    </Dialog>
  );
}
