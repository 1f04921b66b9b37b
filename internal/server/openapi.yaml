openapi: 3.0.3
info:
  title: edscore
  version: "1"
  description: >-
    Scores written answers, and predicts test scores from logs. A reply may gain fields, reasons and causes in a later
    edscore, so ignore those that you don't know. A request with an unknown field is refused.
  license: {name: Apache-2.0}
security: [{token: []}, {}]

paths:
  /v1/score:
    post:
      operationId: score
      summary: Score answers
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [answers]
              properties:
                answers: {type: array, items: {$ref: "#/components/schemas/Answer"}}
                explain: {type: boolean, description: Adds each score's explanation. An answer then counts as 20 rows.}
            example: {answers: [{id: a1, item: spoons, text: Metal conducts heat from the soup.}]}
      responses:
        <<: &refusals
          "400": {$ref: "#/components/responses/BadRequest"}
          "401": {$ref: "#/components/responses/Unauthorized"}
          "403": {$ref: "#/components/responses/Forbidden"}
          "404": {$ref: "#/components/responses/NoSuchModel"}
          "413": {$ref: "#/components/responses/TooLarge"}
          "429": {$ref: "#/components/responses/Busy"}
          "500": {$ref: "#/components/responses/Failed"}
        "200":
          description: A score for each answer, in order.
          headers: &signed
            Edscore-Model: {$ref: "#/components/headers/Model"}
            Edscore-Model-Version: {$ref: "#/components/headers/ModelVersion"}
          content:
            application/json:
              schema:
                type: object
                required: [model, model_version, scores]
                properties:
                  <<: &signature
                    model: {type: string}
                    model_version: {type: string}
                  scores: {type: array, items: {$ref: "#/components/schemas/Score"}}

  /v1/score/file:
    post:
      operationId: scoreFile
      summary: Score a file of answers, as the command score does
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              additionalProperties: false
              required: [file]
              properties:
                file: &files {type: array, items: {type: string, format: binary}}
                set: &set
                  type: array
                  items: {type: string}
                  description: Changes to the model's way of reading files, such as data.columns.text=Reply.
                item: {type: string, description: The item of the rows that name none.}
                keep: {type: array, items: {type: string}, description: Columns of the file to add to the reply.}
                details: {type: boolean}
                explain: {type: boolean}
      responses:
        <<: *refusals
        "200":
          description: A row for each answer, in order.
          headers:
            <<: *signed
            Edscore-Rows: {$ref: "#/components/headers/Rows"}
            Edscore-Warning: {$ref: "#/components/headers/Warning"}
            Edscore-Reviews:
              required: true
              description: The number of answers that a person should look at.
              schema: {type: integer}
          content: {text/csv: {schema: {type: string}}}

  /v1/predict:
    post:
      operationId: predict
      summary: Predict test scores
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [histories]
              properties:
                histories: {type: array, items: {$ref: "#/components/schemas/History"}}
                steps:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: Adds a trend of so many points to each estimate. A history then counts as so many rows.
                outcome: {type: string, description: "The one to predict, if the model has several."}
                explain: {type: boolean, description: Adds what moved each prediction most. It counts as 20 rows.}
            example: {histories: [{student: s1, interactions: [{exercise: q1, correct: 1, elapsed_time: 12}]}]}
      responses:
        <<: *refusals
        "200":
          description: An estimate for each history, in order.
          headers: *signed
          content:
            application/json:
              schema:
                type: object
                required: [model, model_version, level, estimates]
                properties:
                  <<: *signature
                  level: {type: number, description: The share of true scores that should lie from low to high.}
                  estimates: {type: array, items: {$ref: "#/components/schemas/Estimate"}}

  /v1/predict/file:
    post:
      operationId: predictFile
      summary: Predict a score for each student of a log, as the command predict does
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              additionalProperties: false
              required: [file]
              properties:
                <<: &logForm
                  file: *files
                  exercises: {<<: *files, description: The answer key.}
                  set: *set
                at: &at {<<: *files, description: "The students to predict for, with any moments and features."}
                outcome: {type: string}
                details: {type: boolean}
      responses:
        <<: *refusals
        "200":
          description: A row for each student.
          headers:
            <<: *signed
            Edscore-Rows: {$ref: "#/components/headers/Rows"}
            Edscore-Warning: {$ref: "#/components/headers/Warning"}
          content: {text/csv: {schema: {type: string}}}

  /v1/next:
    post:
      operationId: next
      summary: Give each student's chances on some exercises, their mastery, or what to ask them
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [histories]
              properties:
                histories: {type: array, items: {$ref: "#/components/schemas/History"}}
                candidates: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
                mastery: {type: boolean, description: Adds the student's mastery of each part.}
                choose: {type: integer, minimum: 1, description: Adds so many exercises that would tell most.}
                goal: {type: string, enum: [score, mastery], description: What the chosen exercises are to find out.}
                exercises:
                  type: array
                  description: Any that are new since training.
                  items: {$ref: "#/components/schemas/Exercise"}
            example:
              histories: [{student: s1, interactions: [{exercise: q1, correct: 1}]}]
              candidates: [{exercise: q2}]
      responses:
        <<: *refusals
        "200":
          description: An outlook for each history, in order.
          headers: *signed
          content:
            application/json:
              schema:
                type: object
                required: [model, model_version, students]
                properties:
                  <<: *signature
                  students: {type: array, items: {$ref: "#/components/schemas/Outlook"}}

  /v1/histories:
    post:
      operationId: histories
      summary: Turn a log into the histories that /v1/predict takes
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {type: object, additionalProperties: false, required: [file], properties: *logForm}
      responses:
        <<: *refusals
        "200":
          description: A history for each student.
          headers: *signed
          content:
            application/json:
              schema:
                type: object
                required: [model, model_version, histories, warnings]
                properties:
                  <<: *signature
                  histories: {type: array, items: {$ref: "#/components/schemas/History"}}
                  warnings: &strings {type: array, items: {type: string}}

  /v1/preview:
    post:
      operationId: preview
      summary: Give a file's first rows, with the settings that suit it
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              additionalProperties: false
              required: [file, table]
              properties:
                file: *files
                table: {type: string, enum: [train, log, scores], description: "Answers, a log, or a class list."}
                sheet: {type: string}
      responses:
        <<: *refusals
        "200":
          description: The settings are those of the model, if one is named, as far as they fit. The rest are guesses.
          content:
            application/json:
              schema:
                type: object
                required: [columns, rows, sheets, roles, settings]
                properties:
                  columns: *strings
                  rows: {type: array, items: *strings}
                  sheets: *strings
                  roles: {<<: *strings, description: Those that make a difference to the model.}
                  settings: {type: object, additionalProperties: true, description: "As an experiment's data has them."}

  /v1/answers:
    post:
      operationId: answers
      summary: Turn a file into the answers that /v1/score and a question take
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              additionalProperties: false
              required: [file]
              properties:
                file: *files
                settings: &settings {type: string, description: "JSON with the settings of /v1/preview, by their table."}
      responses:
        <<: *refusals
        "200":
          description: Each text is the words that it shows, so send it on with the markup none.
          content:
            application/json:
              schema:
                type: object
                required: [rows, answers, warnings]
                properties:
                  rows:
                    type: array
                    items: &cells
                      type: array
                      description: A row of a file, as each column's name and cell.
                      items: {type: array, items: {type: string}, minItems: 2, maxItems: 2}
                  answers:
                    type: array
                    items:
                      type: object
                      required: [row, student, item, text, question, references]
                      properties:
                        row: {type: integer}
                        student: {type: string}
                        item: {type: string}
                        text: {type: string}
                        question: {type: string}
                        references: *strings
                  warnings: *strings

  /v1/class:
    post:
      operationId: class
      summary: Predict for everyone in a class list, on one day
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              additionalProperties: false
              required: [file]
              properties:
                file: *files
                exercises: *files
                at: *at
                settings: *settings
                outcome: {type: string}
                day: {type: string, description: "A date, or a day of the course. Only what came before it is read."}
                only: {type: string, description: "Some students' places in the list, from 0, with commas between."}
                detail: {type: string, enum: [reasons, all]}
      responses:
        <<: *refusals
        "200":
          description: The students, in the list's order. With no list, those of the log.
          headers: *signed
          content:
            application/json:
              schema:
                type: object
                required: [model, model_version, outcome, students, warnings]
                properties:
                  <<: *signature
                  outcome: {type: string}
                  warnings: *strings
                  students:
                    type: array
                    items:
                      type: object
                      required: [student, in_log]
                      properties:
                        student: {type: string}
                        cells: *cells
                        in_log: {type: boolean}
                        day: {type: string}
                        prediction: {type: number}
                        low: {type: number}
                        high: {type: number}
                        note: {type: string}
                        explanation: &objects {type: array, items: {type: object, additionalProperties: true}}
                        trend: {<<: *objects, description: "As in an Estimate, and each with its day."}
                        skills: {<<: *objects, description: "As in an Outlook, but only those practised."}

  /v1/questions:
    get:
      operationId: listQuestions
      summary: List the questions that learn while they are marked
      responses:
        <<: *refusals
        "200":
          description: Their names, in order.
          content:
            application/json:
              schema:
                type: object
                required: [questions]
                properties:
                  questions: {type: array, items: {type: string}}

  /v1/questions/{name}:
    parameters: [{$ref: "#/components/parameters/Question"}]
    put:
      operationId: putQuestion
      summary: Make a question, or change its wording, references or scale
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                wording: {type: string}
                references: {type: array, items: {type: string}}
                scale: {type: array, items: {type: number}, description: "LOW, HIGH and perhaps STEP."}
                labels: {type: array, items: {type: string}, description: "Marks with no order, in place of a scale."}
                markup: {type: string, enum: [html, none]}
            example: {wording: "Why is the spoon hot?", references: [Metal conducts heat.], scale: [0, 2]}
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}
    get:
      operationId: getQuestion
      summary: Get a question, with its answers and marks
      responses:
        <<: *refusals
        "200":
          description: All that is stored of it.
          content:
            application/json:
              schema:
                type: object
                required: [wording, references, answers, marks]
                properties:
                  wording: {type: string}
                  references: {type: array, items: {type: string}}
                  scale: {type: array, items: {type: number}, description: "LOW, HIGH and perhaps STEP."}
                  labels: {type: array, items: {type: string}, description: "Marks with no order, in place of a scale."}
                  markup: {type: string, enum: [html, none]}
                  answers: {type: array, items: {$ref: "#/components/schemas/ClassAnswer"}}
                  marks: {type: array, items: {$ref: "#/components/schemas/Mark"}}
    delete:
      operationId: deleteQuestion
      summary: Forget a question, with its answers and marks
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/answers:
    parameters: [{$ref: "#/components/parameters/Question"}]
    post:
      operationId: addAnswers
      summary: Add answers, or replace unmarked ones
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [answers]
              properties:
                answers: {type: array, items: {$ref: "#/components/schemas/ClassAnswer"}}
            example: {answers: [{id: a1, text: Metal conducts heat.}]}
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/answers/{id}:
    parameters: [{$ref: "#/components/parameters/Question"}, {$ref: "#/components/parameters/AnswerID"}]
    delete:
      operationId: removeAnswer
      summary: Forget an answer and its mark
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/marks:
    parameters: [{$ref: "#/components/parameters/Question"}]
    post:
      operationId: addMarks
      summary: Mark answers, or change their marks
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [marks]
              properties:
                marks: {type: array, items: {$ref: "#/components/schemas/Mark"}}
            example: {marks: [{id: a1, score: "2"}]}
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/unmarks:
    parameters: [{$ref: "#/components/parameters/Question"}]
    post:
      operationId: removeMarks
      summary: Withdraw some marks
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: false, required: [ids], properties: {ids: *strings}}
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/marks/{id}:
    parameters: [{$ref: "#/components/parameters/Question"}, {$ref: "#/components/parameters/AnswerID"}]
    delete:
      operationId: removeMark
      summary: Withdraw a mark
      responses:
        <<: *refusals
        "200": {$ref: "#/components/responses/Stored"}

  /v1/questions/{name}/scores:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getScores
      summary: Score the answers by every mark so far
      responses:
        <<: *refusals
        "200":
          description: A score for each answer, in order of their ids.
          content:
            application/json:
              schema:
                type: object
                required: [scores]
                properties:
                  scores: {type: array, items: {$ref: "#/components/schemas/ClassScore"}}

  /v1/questions/{name}/groups:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getGroups
      summary: Divide the unmarked answers into groups that would get one mark
      parameters: [{name: count, in: query, schema: {type: integer, minimum: 1}}]
      responses:
        <<: *refusals
        "200":
          description: The groups, the largest first.
          content:
            application/json:
              schema:
                type: object
                required: [groups]
                properties:
                  groups:
                    type: array
                    items:
                      type: object
                      required: [typical, ids]
                      properties: {typical: {type: string}, ids: {type: array, items: {type: string}}}

  /v1/questions/{name}/next:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getNext
      summary: Choose the answers to mark next
      parameters: [{name: count, in: query, schema: {type: integer, minimum: 1}}]
      responses:
        <<: *refusals
        "200":
          description: Their ids, the most useful first.
          content:
            application/json:
              schema:
                type: object
                required: [ids]
                properties:
                  ids: {type: array, items: {type: string}}

  /v1/questions/{name}/progress:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getProgress
      summary: Say whether the rest can be left to the model
      responses:
        <<: *refusals
        "200":
          description: Counts of answers, and the test of the model on the marks.
          content:
            application/json:
              schema:
                type: object
                required: [answers, marked, flagged, tested, agreed, ready]
                properties:
                  answers: {type: integer}
                  marked: {type: integer}
                  flagged: {type: integer}
                  tested: {type: integer, description: Marked answers that were left out in turn.}
                  agreed: {type: integer, description: Those of them that got their marks.}
                  ready: {type: boolean}

  /v1/questions/{name}/ideas:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getIdeas
      summary: Give the ideas that earn credit, and the commonest mistakes
      responses:
        <<: *refusals
        "200":
          description: Each idea, with the answers that have it.
          content:
            application/json:
              schema:
                type: object
                required: [credited, mistakes]
                properties:
                  credited: {type: array, items: {$ref: "#/components/schemas/Idea"}}
                  mistakes: {type: array, items: {$ref: "#/components/schemas/Idea"}}

  /v1/questions/{name}/copies:
    parameters: [{$ref: "#/components/parameters/Question"}]
    get:
      operationId: getCopies
      summary: Name the answers that are near copies of each other
      responses:
        <<: *refusals
        "200":
          description: The ids of each set.
          content:
            application/json:
              schema:
                type: object
                required: [copies]
                properties:
                  copies: {type: array, items: {type: array, items: {type: string}}}

  /v1/models:
    get:
      operationId: models
      summary: List the models and the limits
      responses:
        <<: &denials
          "401": {$ref: "#/components/responses/Unauthorized"}
          "403": {$ref: "#/components/responses/Forbidden"}
        "200":
          description: The models, in the order in which they were given.
          content:
            application/json:
              schema:
                type: object
                required: [models, limits]
                properties:
                  models: {type: array, items: {$ref: "#/components/schemas/Model"}}
                  limits: {$ref: "#/components/schemas/Limits"}
                  marks: {type: boolean, description: Set if the server has the routes of /v1/questions.}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        <<: *denials
        "200": {description: The metrics., content: {text/plain: {schema: {type: string}}}}

  /healthz:
    get:
      operationId: health
      summary: Say that the models are loaded and the server is listening
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}

  /openapi.json:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200": {description: This description., content: {application/json: {schema: {type: object}}}}

  /:
    get:
      operationId: page
      summary: The page for teachers
      security: []
      responses:
        "200": {description: The page., content: {text/html: {}}}

  /page/{file}:
    get:
      operationId: pageFile
      summary: A script or style sheet of the page
      security: []
      parameters: [{name: file, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The file., content: {text/*: {}}}
        "404": {description: The page has no such file.}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "The value of EDSCORE_TOKEN, if the server was started with one."}

  parameters:
    Question: {name: name, in: path, required: true, schema: {type: string}}
    AnswerID: {name: id, in: path, required: true, schema: {type: string}}
    Model:
      name: model
      in: query
      description: The model's name. It is needed if the server has several of the route's kind.
      schema: {type: string}

  headers:
    Model: {required: true, schema: {type: string}}
    ModelVersion:
      required: true
      description: The first 12 digits of the SHA-256 of the model's manifest.json.
      schema: {type: string, pattern: "^[0-9a-f]{12}$"}
    Warning:
      description: One for each thing that was assumed or left out in reading the file, as a JSON string.
      schema: {type: string}
    Rows: {required: true, description: The number of rows below the header., schema: {type: integer}}

  responses:
    BadRequest:
      description: The request or its file can't be read.
      content: &error {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized: {description: The token is missing or wrong., content: *error}
    Forbidden: {description: "The server has no token, and the request is for or from another site.", content: *error}
    NoSuchModel: {description: "No model, question or answer has that name.", content: *error}
    TooLarge: {description: The request has too many bytes or rows., headers: *signed, content: *error}
    Busy:
      description: Too many requests are in progress, or this one waited too long. None of it was scored.
      headers:
        <<: *signed
        Retry-After: {required: true, description: The seconds to wait., schema: {type: integer}}
      content: *error
    Stored:
      description: The change is on the disk.
      content: {application/json: {schema: {type: object, properties: {status: {type: string, enum: [ok]}}}}}
    Failed: {description: The server failed., content: *error}

  schemas:
    Error:
      type: object
      required: [cause, error]
      properties:
        cause:
          type: string
          enum: [bad_request, bad_file, unauthorized, forbidden, no_such_model, no_such_route,
                 no_such_question, no_such_answer, wrong_method,
                 too_many_bytes, too_many_rows, too_many_requests, waited_too_long, client_left, failed]
        error: {type: string, description: "What is wrong and what to do, in English."}

    Name:
      description: A string or a number.
      oneOf: [{type: string}, {type: number}]

    Answer:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        id: &name {$ref: "#/components/schemas/Name"}
        item: *name
        text: {type: string}
        question: {type: string, description: Needed only if the model doesn't hold it.}
        reference: {type: string, description: "A model answer, which is needed only if the model doesn't hold one."}
        references: {<<: *strings, description: More model answers.}
        markup:
          type: string
          enum: [html, none]
          description: By default HTML is read as the words that it shows, unless the model was trained with its tags.

    Score:
      type: object
      required: [id, item, prediction, value, confidence, review, note, reasons, probabilities]
      properties:
        id: *name
        item: {type: string}
        <<: &judgement
          prediction: {type: string, nullable: true, description: "The score or label, or null if the item is unknown."}
          value: {type: number, nullable: true, description: "The score as a number, or a label's index."}
          confidence: {type: number, nullable: true, description: The chance that a person would give this score.}
          review: {type: boolean, description: Whether a person should score this answer.}
          note: {type: string, description: "What is unusual about the answer, in English."}
          reasons:
            type: array
            items:
              type: string
              enum: [empty, unknown_item, single_level, repeats_question, unfamiliar, no_context, too_long, new_item,
                     language, off_topic, keywords, repetitive, low_confidence, not_ready,
                     number, unit, case, negation, opposite, swap, distress]
          probabilities:
            type: array
            items:
              type: object
              required: [level, probability]
              properties: {level: {type: string}, probability: {type: number, minimum: 0, maximum: 1}}
        criteria:
          type: array
          description: For a rubric, each criterion's score. The other fields are then those of the total.
          items:
            type: object
            required: [criterion, prediction, value, confidence, review, note, reasons, probabilities]
            properties: {<<: *judgement, criterion: {type: string}}
        text: {type: string, description: "With explain, the answer as it was read. The spans' offsets are in this."}
        explanation:
          type: array
          description: Spans that cover every word of the text, with the largest effect first.
          items:
            type: object
            required: [start, end, text, effect]
            properties:
              start: {type: integer, description: An offset in Unicode code points.}
              end: {type: integer}
              text: {type: string}
              effect:
                type: number
                description: >-
                  How much lower the expected score is without the span. For labels that have no order, it is how much
                  lower the probability of the predicted one is.

    ClassAnswer:
      type: object
      additionalProperties: false
      required: [id, text]
      properties: {id: *name, text: {type: string}, cells: *cells}

    Mark:
      type: object
      additionalProperties: false
      required: [id, score]
      properties: {id: *name, score: *name}

    ClassScore:
      type: object
      required: [id, prediction, value, confidence, review, note, reasons, probabilities, marked]
      properties:
        <<: *judgement
        id: {type: string}
        marked: {type: boolean, description: Whether the prediction is the teacher's own mark.}

    Idea:
      type: object
      required: [phrase, ids]
      properties:
        phrase: {type: string}
        from: {type: string, description: "The id of the answer that the phrase is from, unless it is a reference's."}
        ids: {type: array, items: {type: string}}

    History:
      type: object
      additionalProperties: false
      required: [interactions]
      properties:
        student: *name
        taken_at:
          <<: &time
            oneOf:
              - {type: string, format: date-time}
              - {type: number, description: "A day of the course, which may have a fraction. Day 0 is the start."}
          description: Only interactions before this time are read.
        interactions: {type: array, items: {$ref: "#/components/schemas/Interaction"}}
        profile:
          type: object
          description: The student features, for a model that learned from some.
          additionalProperties: false
          properties:
            categories: {type: object, additionalProperties: *name}
            numbers: {type: object, additionalProperties: {type: number, nullable: true}}

    Candidate:
      type: object
      additionalProperties: false
      required: [exercise]
      properties:
        exercise: *name
        part: &parts {oneOf: [*name, {type: array, items: *name}]}
        time: *time

    Exercise:
      type: object
      additionalProperties: false
      required: [exercise]
      properties:
        exercise: *name
        part: *parts
        wording: {type: string}
        categories: {type: object, additionalProperties: *name}
        numbers: {type: object, additionalProperties: {type: number, nullable: true}}

    Outlook:
      type: object
      required: [student, chances]
      properties:
        student: *name
        chances:
          type: array
          description: One for each candidate, in order.
          items:
            type: object
            required: [exercise, probability]
            properties:
              exercise: *name
              probability: {type: number}
              note: {type: string, description: "What it had to assume, such as of an unknown exercise."}
        mastery: {type: object, additionalProperties: {type: number}}
        skills:
          type: array
          description: Each mastery again, with its 90% interval and the number of answers behind it.
          items:
            type: object
            required: [part, mastery, low, high, answers]
            properties:
              part: {type: string}
              mastery: {type: number}
              low: {type: number}
              high: {type: number}
              answers: {type: integer}
              note: {type: string}
        diagnosis:
          type: object
          required: [choices, done]
          properties:
            choices:
              type: array
              description: In the order of asking.
              items:
                type: object
                required: [exercise, narrows, needed]
                properties:
                  exercise: {type: string}
                  narrows: {type: number, description: "The share of a new student's interval that it should remove."}
                  needed: {type: boolean}
            done: {type: boolean, description: Set if no choice is needed.}
            score:
              type: object
              description: "What the answers so far predict, if the model has a score."
              properties: {prediction: {type: number}, low: {type: number}, high: {type: number}}

    Interaction:
      type: object
      description: Leave out what is unknown. If all the interactions have a time, they are put in order of it.
      additionalProperties: false
      required: [exercise]
      properties:
        time: *time
        exercise: *name
        part: *parts
        response: *name
        correct: {description: "From 0 to 1, or a score on the scale.", oneOf: [{type: number}, {type: boolean}]}
        scale: {type: array, items: {type: number}, minItems: 2, maxItems: 2, description: The lowest and highest score.}
        elapsed_time: &seconds {type: number, minimum: 0, description: In seconds.}
        exp_time: *seconds
        inactive_time: *seconds
        time_limit: *seconds
        timeliness: {type: boolean}
        categories: {type: object, additionalProperties: *name}
        numbers: {type: object, additionalProperties: {type: number, nullable: true}}

    Estimate:
      type: object
      required: [student, prediction, low, high, interactions, note, reasons]
      properties:
        student: *name
        taken_at: *time
        <<: &interval
          prediction: {type: number}
          low: {type: number}
          high: {type: number}
        interactions: {type: integer, description: The number that were read.}
        note: {type: string, description: "What is unusual about the history, in English."}
        reasons:
          type: array
          items:
            type: string
            enum: [empty, too_long, short, unseen_exercises, untimed, missing_features, unseen_parts]
        explanation:
          type: array
          description: What moved the prediction most, with the largest effect first.
          items:
            type: object
            required: [name, value, usual, effect]
            properties:
              name: {type: string}
              value: {type: string}
              usual: {type: string}
              effect: {type: number}
        trend:
          type: array
          description: The estimate as the history grew, at equal steps. The last point is the estimate itself.
          items:
            type: object
            required: [after, prediction, low, high]
            properties:
              <<: *interval
              after: {type: integer, description: The number of interactions so far.}
              time: {<<: *time, description: That of the last of them.}

    Model:
      type: object
      required: [name, kind, version, loaded, info]
      properties:
        name: {type: string}
        kind: {type: string, enum: [sciedbert, dpa], description: "sciedbert scores answers, and dpa reads logs."}
        version: {type: string}
        loaded: {type: string, format: date-time}
        reload_error: {type: string, description: "Why the latest reload failed, if it did."}
        info: {oneOf: [{$ref: "#/components/schemas/AnswersInfo"}, {$ref: "#/components/schemas/LogsInfo"}]}

    AnswersInfo:
      type: object
      required: [items, encoders, layers, hidden, max_length, runtime]
      properties:
        items: &items {type: array, items: {$ref: "#/components/schemas/Item"}}
        new_item: {$ref: "#/components/schemas/Item"}
        encoders: {type: integer}
        <<: &network
          version: {type: string}
          layers: {type: integer}
          hidden: {type: integer}
          max_length: {type: integer, description: The most word pieces or interactions that are read.}
          runtime:
            type: object
            required: [device, precision, kernels, threads]
            properties:
              device: {type: string}
              precision: {type: string}
              kernels: {type: string}
              threads: {type: integer}

    Item:
      type: object
      required: [name, levels, ordered]
      properties:
        name: {type: string}
        levels: *strings
        ordered: {type: boolean}
        quantity: {type: boolean, description: "The scores are fine-grained, and the levels are points along them."}
        lowest: {type: string}
        highest: {type: string}
        question: {type: string}
        references: *strings
        criteria: *items

    LogsInfo:
      type: object
      required: [features, exercises, encoder, members, layers, hidden, max_length, level, runtime]
      properties:
        <<: *network
        features: *strings
        exercises: {type: integer}
        encoder: {type: string}
        members: {type: integer}
        level: {type: number}
        range: {type: array, items: {type: number}, description: "The lowest and the highest score, if known."}
        outcomes: *strings
        yes_no: {type: boolean, description: "A prediction is the probability of a yes, and low and high are the same."}
        course_time: {type: boolean, description: "Times must be days of the course, and not dates."}
        profile: *strings
        next_answer: {type: boolean}
        skills: {type: integer, description: The number of parts whose mastery it gives.}

    Limits:
      type: object
      required: [bytes, rows, file_bytes, file_answers, file_interactions, requests, files]
      properties:
        bytes: {type: integer}
        rows: {type: integer}
        file_bytes: {type: integer}
        file_answers: {type: integer}
        file_interactions: {type: integer}
        requests: {type: integer}
        files: {type: integer}
