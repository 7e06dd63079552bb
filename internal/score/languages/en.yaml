words:
  common: a s t an the and or nor so as at by in into of off on onto to up from for about again all also always any anyone
    anything anymore are am is isn aren was wasn were be been being do does doesn did didn don doing done has have had
    having can cannot could couldn will won would may might must shall it its this that these those there here they
    them their theirs i me my mine we us our you your yours he she his her who what which where why how some someone
    somebody somehow something sometimes everything everyone every each other others another same such very really
    quite pretty just too more most much many less few lot lots enough absolutely completely totally extremely
    entirely simply probably maybe perhaps possibl* apparently basically actually honestly frankly clearly obviously
    certainly definitely generally currently recently unfortunately hopefully kindly greatly truly seriously now today
    soon asap immediately urgent* important* critical serious significant* major severe please thank* sorry apolog*
    appreciat* regards hello hi dear team advance attention assistance help* fix* resolv* investigat* look* check*
    know let need* want* think* feel* believ* hope* notic* seem* appear* try tries tried trying attempt* use used uses
    using useless make makes made making take takes took go goes going gone went come comes see saw seen tell told say
    says said already still even give gave given put keep keeps good bad badly great well fine nice terribl* awful
    horribl* annoy* frustrat* disappoint* unacceptable acceptable unhappy weird strange odd vague correct* incorrect*
    proper* right wrong* unexpected* success* normal* thing* stuff kind sort way ways time times moment matter*
    reason* number stress move forward repeat convenience earliest experienc* encounter* situation impact* affect*
    business user users customer customers people agent work* api apis endpoint* server* service* system* tool*
    function* call* request* respons* result* data information detail details feedback report reporting reported
    issue* problem* trouble* behavi* test testing status code http https message internal occur* create created
    creates creating creation ok okay yes no not nothing never none n/a one out down over further additional whole
    overall provide* support sincerely best note end lorem ipsum dolor* sit amet consectetur adipisc* elit sed eiusmod
    tempor incididunt ut labore magna aliqua* enim ad minim veniam quis nostrud exercitation ullamco laboris nisi
    aliquip ex ea commodo consequat duis aute irure reprehenderit voluptate velit esse cillum eu fugiat nulla pariatur
    excepteur sint occaecat cupidatat non proident sunt culpa qui officia deserunt mollit anim id est laborum blah bla
    foo bar baz qux asdf* qwert* filler padding placeholder
  outcome: fail* error* broke* break* bug bugs buggy works worked happen* occur* return* respond* answer* get gets got
    getting gives succeed* crash* throw* threw misbehav* reproduc* affect*
  condition: when whenever if unless only with without after before while once until above below beyond exceed* than
    contain* whose except but wherever
  sequence: first then next afterwards finally step steps
  contrast: expect* should supposed instead rather although though despite whereas docs document* spec specification
    promis* advertis* previously meant but yet
  hedge: not no never nor without isn doesn didn don wasn won if whether unless when should would could might may
    expect* than instead avoid* prevent* previously used simulat* handle
  turn: but and got actual actually however yet then so because
phrases:
  timeout:
    - timed|times|timing|time out
    - timedout|etimedout|readtimeout|504s
    - timeout|timeouts error|exception|exceeded|after|occurred|reached|again|every|each|twice
    - gateway|read|connect|upstream|o timeout|timeouts $|after|on|when|while|for|with|from|left|at|every|and|error
    - got|get|gets|getting|hit|hits|hitting|in|into|with ~ a|the|my|our ~ timeout $|after|on|when|every|each|and
    - got|get|gets|getting|hit|hits|hitting|in|into|with a timeout
    - got|getting|hit|hits|error|returns|returned|constant|repeated|intermittent timeout|timeouts
    - ^ timeout|timeouts $|on|when|while|calling|in|for|with|fetching|creating|listing|uploading|during
    - ^ request|connection|call timeout $|on|when|while
    - deadline exceeded
    - never respond*|answers|answered|returns $|to|at|and|for|when|with|if|so|on
    - never respond*|replies|replied
    - no response|answer|reply $|after|within|at|for|when|from|came|whatsoever|was|and|ever|or
    - did|does|didn|doesn not|t respond|answer|reply
    - without ~ response|reply $|at|from|after|for|or|and
    - nothing came|comes back $|after|for|within|at|and
    - stopped|stops responding
    - not responding
    - unresponsive
    - hangs|hang|hung|hanging $|forever|indefinitely|until|for|and|on|when|with|then|without|if|at|past
  no_connection:
    - connection|connections|socket ~
      reset|resets|refused|dropped|drops|aborted|severed|terminated|dead|dies|died
    - connection|connections|socket ~ closed|closes|lost|broke|breaks|cut|failed|fails|error|errors|failure|killed
    - reset|resets|refused|refuses|dropped|drops|closed|closes|lost|cuts|cut|aborted ~ connection|connections|socket
    - econn*|enotfound|ehostunreach|epipe
    - line ~ went dead
    - attempt|attempts|upload|uploads|transfer|request|call ~ cut off
    - socket hang up
    - broken pipe
    - empty reply from server
    - unexpected eof
    - remote|server disconnected
    - cannot|t|not|unable|failed ~ connect|reach $|to|host|the|your|api
    - t|not resolve host
    - api|server|service|host|endpoint ~ unreachable
    - network|transport error|failure
    - tls|ssl ~ handshake ~ fail*|error
    - certificate ~ expired
  server_error:
    - server error|errors|failure|fault|exception|problem|trouble
    - internal error|errors|failure
    - server side error|failure|problem|fault
    - error|problem|failure|fault on the|its|their server|end|side
    - an unexpected error
    - unexpected failure
    - try again later
    - bad gateway
    - service unavailable
    - return*|got|get|gets|getting|with|a|throws|gives 5xx
    - ^ 5xx
    - no healthy upstream
    - api|server|service|endpoint|backend is|was|went|seems|appears down|unavailable
    - server|endpoint|backend|handler crash*
    - crash* the server|endpoint
    - wrong on its|their|your|our end|side
    - gateway gave|gives up
    - unhandled exception
  auth_failure:
    - forbidden|unauthorized|unauthorised|unauthenticated
      $|error|response|on|when|for|with|although|even|despite|every|each|again|to|after|and|from|while|if|but|though
    - ^ unauthorized|unauthorised|unauthenticated
    - as|returns|returned|gets|got|still unauthori*|forbidden
    - auth|authentication|authorization|authorisation ~ fail*|error|denied|rejected
    - failed|fails|unable|cannot|t ~ authenticate
    - access|permission ~ denied
    - denied|refused access
    - insufficient scope|scopes|permission|permissions|privileges
    - invalid|expired|revoked|lapsed api|access|bearer|oauth key|token
    - invalid|expired|revoked|lapsed credential|credentials
    - ^ invalid token
    - api|access|bearer|oauth key|token|tokens ~ invalid|expired|rejected|refused|revoked
    - ^ key|token expired
    - got key|token expired
    - credential|credentials ~ rejected|refused|invalid
    - valid|fresh|new key|token ~ rejected|refused
    - locked out
    - get|gets|getting|got|am signed|logged out
  third_party:
    - my|our|customer|customers|user|their|client ~ endpoint|server|handler|service|url|host|site|app|backend|proxy
      return*|respond*|answer*|repli*|timed|times|gave|gives|sent|threw
    - my|our|customer|customers|user|their|client ~ endpoint|server|handler|service|url|host|site|app|backend|proxy
      was|is|had|has|kept|keeps|briefly|once|then ~ return*|respond*|answer*|timing|timed|down|offline|unreachable
    - 401|403|500|502|503|504|5xx|error|errors|timeout|timeouts from my|our|their ~ endpoint|server|handler|receiver|listener
    - receiver|listener|subscriber|provider|carrier|bank|processor|partner|destination|website ~
      return*|respond*|answer*|repli*|down|timed|times|gave|gives
    - remote|external|party|origin|target|receiving|source|callback|subscriber|hook ~
      server|host|url|site|endpoint|api|service ~ return*|respond*|answer*|repli*|down|timed|times|gave|gives
    - from ~ receiver|subscriber|provider|carrier|party
  leaked_data:
    - another|different|other|wrong
      customer|customers|tenant|tenants|user|users|merchant|organization|organisation|company|patient|person|people
      s|data|records|orders|invoices|details
    - someone|somebody else s
    - cross tenant
    - data leak*
    - belong*|owned to|by ~ another|different|other customer|tenant|user|merchant|organi*|company|account
    - belong*|owned to|by someone|somebody else
    - data|record|records|order|orders|invoice|invoices|details|profile|files|documents of|for|from ~
      another|different|other customer*|tenant*|user|users|merchant*|organi*|compan*
  lost_data:
    - data loss
    - data is|was|were lost|wiped|destroyed
    - deleted|wiped|erased all|every|everything
    - wiped|wipes|erased|erases|destroyed|destroys ~ other|existing|previous|earlier|rest
    - no way|means to|of ~ recover*|restor*|retriev*
    - no way to get ~ back
    - t|cannot get ~ back $|anywhere|and|from|at
    - t|cannot be recovered|restored
    - no undo
    - unrecoverabl*|irrecoverabl*|irretrievabl*
    - gone|lost for good
    - permanently lost
  lost_money:
    - charged|billed|debited|refunded|paid|paying ~ twice|double
    - charged|billed|debited|refunded|paid ~ second time
    - double charg*|bill*|debit*
    - two|duplicate ~ charges|debits
    - both ~ debited|charged
spelling: id ids url uri utc json xml yaml csv pdf png jpg jpeg gif webp svg zip html css sql sdk cli ssl tls dns sms jwt
  oauth uuid utf ascii eur usd gbp kb mb gb ms kg lb v ip db ui account address amount archive argument array attachment
  backoff balance batch billing blank block body boolean booking bucket bulk byte cache callback cancel capture card cart
  character checkout checksum column command comment config connection cookie copy count country coupon currency cursor
  database date day decimal default delete delivery deploy display download draft drop duplicate email emoji empty encode
  entry enum event exception expired export false field file filter flag folder format group guest header hidden host
  hour idempotency ignore ignored image import index invalid invoice item job key label large length limit line link list locale
  login match maximum member metadata minute missing month name negative new null object offset old order package page
  pagination parameter parse password path payload payment photo policy price product project proxy public query queue
  quota range read record refresh refund rejected retry row rule schedule schema scope search second secret send
  session shipment shipping show signature size skip slow sort stock stored string subscription sync table tag task tax
  template text ticket timestamp timezone title token total tracking true truncated twice type unicode update upload
  value version video webhook week weekly weight window workflow write year zero
  workspace worker property properties document container attendee fixture lookup revision international
