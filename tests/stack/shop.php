<?php
// A shop as careless as a real one: it reads a cart, works a moment and writes it back, without any lock.
// Its state is a folder. Each request is noted in the file `journal`, and waits there while `hold-<id>` exists.

declare(strict_types=1);

const WORK_MICROSECONDS = 20_000;
const LONGEST_HOLD_SECONDS = 90;

function state(string $name): string
{
    return $_SERVER['SHOP_STATE'] . '/' . rawurlencode($name);
}

function note(string $event, string $id): void
{
    file_put_contents(state('journal'), "$event $id\n", FILE_APPEND | LOCK_EX);
}

function work(string $id): void
{
    note('begin', $id);
    $deadline = time() + LONGEST_HOLD_SECONDS;
    do {
        usleep(WORK_MICROSECONDS);
        clearstatcache();
    } while (file_exists(state("hold-$id")) && time() < $deadline);
    note('end', $id);
}

/** @return list<string> */
function loadCart(string $token): array
{
    return file_exists(state("cart-$token")) ? json_decode(file_get_contents(state("cart-$token"))) : [];
}

/** @param list<string> $items */
function saveCart(string $token, array $items): void
{
    $draft = state('draft-' . getmypid());
    file_put_contents($draft, json_encode($items));
    rename($draft, state("cart-$token"));
}

function add(string $token, string $id): array
{
    $items = [...loadCart($token), $id];
    work($id);
    saveCart($token, $items);
    return ['items' => $items];
}

function order(string $token): array
{
    $items = loadCart($token);
    if ($items === []) {
        return refuse(400, 'CHECKOUT__CART_EMPTY', 'Cart is empty');
    }
    work('order');
    saveCart($token, []);
    return ['ordered' => $items];
}

function product(string $id): array
{
    work($id);
    return ['id' => $id];
}

function refuse(int $status, string $code, string $detail): array
{
    http_response_code($status);
    return ['errors' => [['status' => "$status", 'code' => $code, 'detail' => $detail]]];
}

$token = $_SERVER['HTTP_SW_CONTEXT_TOKEN'] ?? bin2hex(random_bytes(16));
$json = json_decode(file_get_contents('php://input'), true);
// Symfony, too, decodes the path before it routes.
$path = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);

header('Content-Type: application/json');
header("sw-context-token: $token");
echo json_encode(match (true) {
    str_starts_with($path, '/store-api/echo') => ['path' => $path, 'get' => $_GET, 'post' => $_POST, 'json' => $json],
    $path === '/store-api/context' => ['token' => $token, 'salesChannel' => ['id' => 'only']],
    $path === '/store-api/product' => product($_GET['id']),
    $path === '/store-api/checkout/cart' => ['items' => loadCart($token)],
    $path === '/store-api/checkout/cart/line-item' => add($token, $json['id']),
    $path === '/store-api/checkout/order' => order($token),
    default => refuse(404, 'NOT_FOUND', 'No such route'),
});
