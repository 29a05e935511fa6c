// German, for `translate`. Translated by a model, and not checked by a native speaker.
import type { Texts } from "../form/texts.ts";

const texts: Texts = {
  progress: "Ihr Passwort wird gesichert",
  cancel: "Abbrechen",
  aborted: "Abgebrochen. Es wurde nichts gesendet.",
  failed: "Es wurde nichts gesendet, weil etwas schiefgegangen ist. Versuchen Sie es erneut.",
  "out-of-memory":
    "Zum Sichern des Passworts fehlt freier Arbeitsspeicher. Schließen Sie andere Tabs oder Programme und versuchen Sie es erneut.",
  unsupported:
    "Dieser Browser kann das Passwort nicht sichern: WebAssembly fehlt oder ist gesperrt, und das Ersatzskript wurde nicht geladen.",
  "not-loaded":
    "Ein Teil dieser Seite wurde nicht geladen. Prüfen Sie Ihre Verbindung und laden Sie die Seite neu.",
  "username-empty": "Der Benutzername ist leer.",
  "username-invalid": "Der Benutzername ist zu lang oder enthält ein unzulässiges Zeichen.",
  "password-empty": "Das Passwort ist leer.",
  "password-invalid": "Das Passwort ist zu lang oder enthält ein unzulässiges Zeichen.",
  "password-wrong": "Benutzername oder Passwort ist falsch.",
  "passwords-differ": "Die neuen Passwörter stimmen nicht überein.",
  "password-short": "Das neue Passwort braucht mindestens {length} Zeichen.",
  "password-pattern": "Das neue Passwort hat nicht die Form, die diese Website verlangt.",
  "password-weak":
    "Das neue Passwort ist zu leicht zu erraten. Fügen Sie einige unzusammenhängende Wörter hinzu.",
  "fill-refused":
    "Dieses Formular hat das von Clipaha eingesetzte Passwort nicht angenommen. Geben Sie es stattdessen ein.",
  "address-spelling":
    "Falls die Website diese Adresse nicht kennt, versuchen Sie ihre andere Schreibweise: {address}",
  "form-unsupported":
    "Es wurde nichts gesendet, weil dieses Formular etwas enthält, das nicht unterstützt wird: {field}.",
  "form-changed":
    "Es wurde nichts gesendet, weil sich das Formular geändert hat. Versuchen Sie es erneut.",
  "form-expired":
    "Dieses Formular ist abgelaufen. Laden Sie die Seite neu und versuchen Sie es erneut.",
  "form-foreign":
    "Es wurde nichts gesendet, weil dieses Formular Ihre Anmeldung an eine andere Website schicken würde.",
  throttled: "Es gab zu viele Versuche. Warten Sie einige Minuten und versuchen Sie es erneut.",
  "site-silent": "Die Website hat nicht geantwortet. Versuchen Sie es erneut.",
  "site-refused": "Die Website hat einen Fehler gemeldet. Versuchen Sie es später erneut.",
  "site-unproven":
    "Die Website konnte nicht beweisen, dass sie dieses Konto kennt. Prüfen Sie ihre Adresse.",
  "device-silent":
    "Das Gerät hat nicht geantwortet. Prüfen Sie, ob es eingeschaltet ist, und versuchen Sie es erneut.",
  "device-busy": "Das Gerät ist beschäftigt. Warten Sie einen Moment und versuchen Sie es erneut.",
  "device-refused":
    "Das Gerät hat die Anfrage abgelehnt. Laden Sie die Seite neu und versuchen Sie es erneut.",
  "extension-silent":
    "Die Clipaha-Erweiterung hat nicht geantwortet. Laden Sie die Seite neu und versuchen Sie es erneut.",
};

export default texts;
