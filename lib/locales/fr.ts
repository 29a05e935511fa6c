// French, for `translate`. Translated by a model, and not checked by a native speaker.
import type { Texts } from "../form/texts.ts";

const texts: Texts = {
  progress: "Sécurisation de votre mot de passe",
  cancel: "Annuler",
  aborted: "Annulé. Rien n’a été envoyé.",
  failed: "Rien n’a été envoyé, car une erreur s’est produite. Réessayez.",
  "out-of-memory":
    "Il n’y a pas assez de mémoire libre pour sécuriser le mot de passe. Fermez d’autres onglets ou programmes et réessayez.",
  unsupported:
    "Ce navigateur ne peut pas sécuriser le mot de passe : WebAssembly est absent ou bloqué, et le script de secours ne s’est pas chargé.",
  "not-loaded":
    "Une partie de cette page ne s’est pas chargée. Vérifiez votre connexion et rechargez-la.",
  "username-empty": "Le nom d’utilisateur est vide.",
  "username-invalid": "Le nom d’utilisateur est trop long ou contient un caractère non autorisé.",
  "password-empty": "Le mot de passe est vide.",
  "password-invalid": "Le mot de passe est trop long ou contient un caractère non autorisé.",
  "password-wrong": "Le nom d’utilisateur ou le mot de passe est incorrect.",
  "passwords-differ": "Les nouveaux mots de passe sont différents.",
  "password-short": "Le nouveau mot de passe doit compter au moins {length} caractères.",
  "password-pattern": "Le nouveau mot de passe n’a pas la forme que ce site demande.",
  "password-weak":
    "Le nouveau mot de passe est trop facile à deviner. Ajoutez quelques mots sans rapport entre eux.",
  "fill-refused":
    "Ce formulaire n’a pas accepté le mot de passe rempli par Clipaha. Saisissez-le vous-même.",
  "address-spelling":
    "Si le site ne connaît pas cette adresse, essayez son autre graphie : {address}",
  "form-unsupported":
    "Rien n’a été envoyé, car ce formulaire contient un élément non pris en charge : {field}.",
  "form-changed": "Rien n’a été envoyé, car le formulaire a changé. Réessayez.",
  "form-expired": "Ce formulaire a expiré. Rechargez la page et réessayez.",
  "form-foreign":
    "Rien n’a été envoyé, car ce formulaire transmettrait vos identifiants à un autre site.",
  throttled: "Il y a eu trop de tentatives. Patientez quelques minutes et réessayez.",
  "site-silent": "Le site n’a pas répondu. Réessayez.",
  "site-refused": "Le site a signalé une erreur. Réessayez plus tard.",
  "site-unproven": "Le site n’a pas pu prouver qu’il connaît ce compte. Vérifiez son adresse.",
  "device-silent": "L’appareil n’a pas répondu. Vérifiez qu’il est allumé et réessayez.",
  "device-busy": "L’appareil est occupé. Patientez un instant et réessayez.",
  "device-refused": "L’appareil a refusé la demande. Rechargez la page et réessayez.",
  "extension-silent": "L’extension Clipaha n’a pas répondu. Rechargez la page et réessayez.",
};

export default texts;
