<?php
file_put_contents(getenv('SITE_FOLDER') . '/requests.log', $_SERVER['REQUEST_URI'] . "\n", FILE_APPEND);

// Short URLs, as a rewrite rule gives them. The server sees to the rest.
if (!str_starts_with($_SERVER['REQUEST_URI'], '/wiki/')) {
    if ($_SERVER['REQUEST_URI'] !== '/robots.txt') return false;
    http_response_code(404);
    exit;
}
$_SERVER['SCRIPT_NAME'] = '/index.php';
require $_SERVER['DOCUMENT_ROOT'] . '/index.php';
