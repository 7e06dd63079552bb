words:
  common: le les une des du et ou au aux dans sur par pour qui ce cet cette ça cela est sont était être ont il elle je
    nous vous mon ma mes notre nos votre ne pas rien tout toujours jamais très plus vraiment quelque chose merci
    avance plaît veuillez possible vite bien mauvais problème* corrig* aide requête* réponse* appel* serveur* interne
    créer création utilisateur* encore aussi cordialement dès
  outcome: échou* échec* erreur* fonctionn* marche cassé* renvoi* retourn* répond* arrive produit reçoi* reçu obtien*
  condition: quand lorsqu* seulement uniquement avec sans après avant pendant contient contenant dépass* sauf
  sequence: abord puis ensuite étape*
  contrast: attend* devrait lieu malgré selon mais pourtant
  hedge: sans aucun* pas attend* devrait lieu
  turn: mais pourtant
phrases:
  timeout:
    - délai ~ dépassé|expiré
    - ne répond pas|jamais|plus
    - aucune|sans réponse
    - pas de réponse
    - en|un timeout
    - requête|appel expire
  no_connection:
    - connexion ~ refusée|réinitialisée|coupée|fermée|interrompue|perdue
    - coupe|ferme ~ connexion
    - erreur de connexion
  server_error:
    - erreur interne|serveur
    - erreur du serveur
    - service indisponible
  auth_failure:
    - non autorisé|authentifié
    - accès ~ refusé|interdit
    - échec|erreur ~ authentification
    - jeton ~ expiré|invalide|refusé
  third_party:
    - notre|mon serveur|endpoint ~ renvo*|répond*|retourn*
  leaked_data:
    - un autre client|utilisateur
  lost_data:
    - perte de données
  lost_money:
    - débité*|facturé* deux fois
