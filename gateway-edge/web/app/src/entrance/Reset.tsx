import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import { enter } from "@/data/session";
import { Form } from "@/ui/Form";
import { Card } from "./Card";
import { NewPasswordField } from "./fields";

export function Reset() {
  const code = useSearchParams()[0].get("code") ?? "";
  return (
    <Card title="Choose a new password" lead="This signs you out everywhere else, and ends your tokens.">
      <Form
        layout="card"
        submit="Set password"
        onSubmit={async (value) =>
          enter((await api.accounts.resetPassword({ code, newPassword: value("password") })).token, "/")
        }
      >
        <NewPasswordField label="New password" />
      </Form>
    </Card>
  );
}
