import { api } from "@/api/client";
import { readAgain } from "@/data/cache";
import { useWorkspace } from "@/data/workspace";
import { NewPasswordField } from "@/entrance/fields";
import { setTheme, useTheme } from "@/lib/theme";
import { askToNotify, useNotificationPermission } from "@/live/notifications";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Form, FormDialog } from "@/ui/Form";
import { Segments } from "@/ui/Segments";
import { attempt } from "@/ui/toast";
import { Block } from "./Block";
import { confirmDeletion } from "./deletion";

export default function Profile() {
  const { self } = useWorkspace();
  return (
    <>
      <Block title="Profile" description={`You sign in as ${self.email}.`}>
        <Form
          submit="Save"
          success="Name saved"
          onSubmit={(value) => api.accounts.updateProfile({ name: value("name") }).then(() => readAgain())}
        >
          <Field
            label="Name"
            name="name"
            defaultValue={self.name}
            autoComplete="name"
            hint="People see it and mention you by it, in all your organizations."
          />
        </Form>
      </Block>
      <Block
        title="Theme"
        description="For this browser."
        action={
          <Segments
            label="Theme"
            options={{ system: "System", light: "Light", dark: "Dark" }}
            value={useTheme()}
            onChange={setTheme}
          />
        }
      />
      <Notifications />
      {self.hasPassword && (
        <Block
          title="Password"
          description="Changing it ends your other sign-ins and your tokens."
          action={<Button onClick={() => openDialog(<PasswordDialog />)}>Change password</Button>}
        />
      )}
      <Block
        title="Delete your account"
        description="Leave every organization, for good."
        action={
          <Button className="text-danger" onClick={() => confirmDeletion(self)}>
            Delete account
          </Button>
        }
      />
    </>
  );
}

const permissions = {
  default: "Hear of new messages while Holdfast is open in a tab.",
  granted: "They arrive while Holdfast is open in a tab. The bell in each conversation says for what.",
  denied: "This browser blocks them. Allow them in its settings for this site.",
  unsupported: "This browser can’t show them here. They need HTTPS, and on an iPhone the installed app.",
};

function Notifications() {
  const permission = useNotificationPermission();
  const state = permission === "granted" ? <Badge tone="good">On</Badge> : <Badge>Off</Badge>;
  return (
    <Block
      title="Notifications"
      description={permissions[permission]}
      action={permission === "default" ? <Button onClick={() => attempt(askToNotify())}>Turn on</Button> : state}
    />
  );
}

function PasswordDialog() {
  return (
    <FormDialog
      title="Change password"
      submit="Change password"
      success="Password changed"
      onSubmit={(value) =>
        api.accounts.changePassword({ currentPassword: value("current"), newPassword: value("password") })
      }
    >
      <Field label="Current password" name="current" type="password" autoComplete="current-password" />
      <NewPasswordField label="New password" />
    </FormDialog>
  );
}
