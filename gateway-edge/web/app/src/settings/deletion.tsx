import { api } from "@/api/client";
import type { GetSelfResponse } from "@/api/types";
import { leave } from "@/data/session";
import { Field } from "@/ui/Field";
import { confirmThen } from "@/ui/Form";

export function confirmDeletion(self: GetSelfResponse) {
  confirmThen({
    title: "Delete your account?",
    description: "You leave every organization, and this cannot be undone. What you have written stays.",
    submit: "Delete account",
    onSubmit: (value) => leave(self.userId, () => api.accounts.deleteAccount({ password: value("password") })),
    children: self.hasPassword && (
      <Field label="Password" name="password" type="password" autoComplete="current-password" />
    ),
  });
}
