// Spanish, for `translate`. Translated by a model, and not checked by a native speaker.
import type { Texts } from "../form/texts.ts";

const texts: Texts = {
  progress: "Protegiendo tu contraseña",
  cancel: "Cancelar",
  aborted: "Cancelado. No se ha enviado nada.",
  failed: "No se ha enviado nada porque algo ha fallado. Inténtalo de nuevo.",
  "out-of-memory":
    "No hay suficiente memoria libre para proteger la contraseña. Cierra otras pestañas o programas e inténtalo de nuevo.",
  unsupported:
    "Este navegador no puede proteger la contraseña: WebAssembly falta o está bloqueado, y el script alternativo no se ha cargado.",
  "not-loaded": "Una parte de esta página no se ha cargado. Comprueba tu conexión y recárgala.",
  "username-empty": "El nombre de usuario está vacío.",
  "username-invalid":
    "El nombre de usuario es demasiado largo o contiene un carácter no permitido.",
  "password-empty": "La contraseña está vacía.",
  "password-invalid": "La contraseña es demasiado larga o contiene un carácter no permitido.",
  "password-wrong": "El nombre de usuario o la contraseña son incorrectos.",
  "passwords-differ": "Las contraseñas nuevas no coinciden.",
  "password-short": "La contraseña nueva necesita al menos {length} caracteres.",
  "password-pattern": "La contraseña nueva no tiene el formato que pide este sitio.",
  "password-weak":
    "La contraseña nueva es demasiado fácil de adivinar. Añada algunas palabras sin relación entre sí.",
  "fill-refused":
    "Este formulario no aceptó la contraseña que rellenó Clipaha. Escríbala en su lugar.",
  "address-spelling": "Si el sitio no conoce esta dirección, pruebe con su otra grafía: {address}",
  "form-unsupported":
    "No se ha enviado nada porque este formulario contiene algo no admitido: {field}.",
  "form-changed": "No se ha enviado nada porque el formulario ha cambiado. Inténtalo de nuevo.",
  "form-expired": "Este formulario ha caducado. Recarga la página e inténtalo de nuevo.",
  "form-foreign":
    "No se ha enviado nada porque este formulario llevaría tus credenciales a otro sitio.",
  throttled: "Ha habido demasiados intentos. Espera unos minutos e inténtalo de nuevo.",
  "site-silent": "El sitio no ha respondido. Inténtalo de nuevo.",
  "site-refused": "El sitio ha devuelto un error. Inténtalo más tarde.",
  "site-unproven":
    "El sitio no ha podido demostrar que conoce esta cuenta. Comprueba su dirección.",
  "device-silent":
    "El dispositivo no ha respondido. Comprueba que está encendido e inténtalo de nuevo.",
  "device-busy": "El dispositivo está ocupado. Espera un momento e inténtalo de nuevo.",
  "device-refused":
    "El dispositivo ha rechazado la solicitud. Recarga la página e inténtalo de nuevo.",
  "extension-silent":
    "La extensión Clipaha no ha respondido. Recarga la página e inténtalo de nuevo.",
};

export default texts;
