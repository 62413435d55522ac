/** The servlet filter that proves responses. Start at {@link dev.sporf.servlet.SporfFilter}. */
package dev.sporf.servlet;
